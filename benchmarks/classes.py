"""Groups and names: how well they follow the kinds in rendered streets, and their cost at scale."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np

import wherewhat
from benchmarks.common import table
from wherewhat.boxes import Track, overlaps
from wherewhat.classes import REJECT
from wherewhat.pipeline.labelling import apply_names, camera_classes, describe_tracks, group_new_tracks
from wherewhat.pipeline.names_file import Name
from wherewhat.report.groups import groups_section
from wherewhat.store import UNNAMED, create_store
from wherewhat.synthetic import Car, street

SIZES = (400, 224), (400, 224), (320, 180)
TRIALS, MANY, DESCRIBED = 10, 100_000, 2_000


def scanned(scratch, seed, model):
    """The folder of a street with its own traffic, and each track's true kind."""
    scene, folder = replace(street(70, SIZES[seed], 10, seed), seed=0), scratch / f"street-{seed}"
    scene.write(video := folder.with_suffix(".mp4"))
    wherewhat.run(video, folder, model=model, jobs=1)
    truth, kinds = scene.truth(), []
    names = ["car" if isinstance(actor, Car) else "person" for actor in scene.actors]
    with wherewhat.open_store(folder) as store:
        for track in range(1, store.last_track() + 1):
            ((_, boxes),), votes = store.track_boxes(track), Counter()
            for frame, box in zip(boxes.frame, boxes.xyxy, strict=True):
                there = truth[truth.frame == frame]
                fits = overlaps(box[None], there.xyxy)[0]
                votes[
                    names[there.tracker_id[fits.argmax()] - 1] if fits.max(initial=0) > 0.2 else "false"
                ] += 1
            kinds.append(votes.most_common(1)[0][0])
        return folder, np.array(kinds), store.groups()["group"].to_numpy(), store.traits()


def commonest(kinds, groups):
    return {int(group): str(Counter(kinds[groups == group]).most_common(1)[0][0]) for group in set(groups)}


def accuracy(scratch):
    folder, kinds, groups, _ = first = scanned(scratch, 0, None)
    others = [scanned(scratch, seed, folder / "model.safetensors") for seed in (1, 2)]
    rows = []
    for size, (_, true, found, _) in zip(SIZES, [first, *others], strict=True):
        by_group = commonest(true, found)
        purity = float(np.mean([by_group[group] for group in found] == true))
        rows.append(["{}x{}".format(*size), len(true), sorted(np.bincount(found)[1:].tolist())[::-1], purity])
    table("Groups in rendered streets", ["Street", "Tracks", "Sizes of the groups", "Purity"], rows)

    def outcome(wanted, **names):
        """Shares of the new recordings' tracks: right, left unnamed, and wrong."""
        (model,) = wherewhat.name_tracks(folder, **names).models
        classes = wherewhat.load_model(model).classes
        labels = np.concatenate([classes.label(traits)[0] for *_, traits in others])
        right = labels == [wanted.get(kind, UNNAMED) for _, true, *_ in others for kind in true]
        return np.array([right, ~right & (labels == UNNAMED), ~right & (labels != UNNAMED)]).mean(1)

    def by_groups(wanted):
        named = {group: wanted[kind] for group, kind in commonest(kinds, groups).items() if kind in wanted}
        return [outcome(wanted, groups=named)]

    def by_tracks(*picked):
        picks = [
            {random.choice(np.flatnonzero(kinds == kind)) + 1: kind for kind in picked} for _ in range(TRIALS)
        ]
        return [outcome(both, tracks=tracks) for tracks in picks]

    both, random = {"car": "car", "person": "person"}, np.random.default_rng(0)
    cases = {
        "every group": by_groups(both),
        "only the people's groups": by_groups({"person": "person"}),
        "only the cars' groups, as rejected": by_groups({"car": REJECT}),
        f"one car and one person, {TRIALS} random picks": by_tracks("car", "person"),
        f"one car and two people, {TRIALS} random picks": by_tracks("car", "person", "person"),
    }
    rows = [[case, *np.mean(shares, 0), np.min(shares, 0)[0]] for case, shares in cases.items()]
    header = ["Named in the first street", "Right", "Left unnamed", "Wrong", "Right, worst pick"]
    table("Labels in the two other streets", header, rows)
    return folder


def speed(scratch, folder):
    with wherewhat.open_store(folder) as store:
        traits, numbers = store.traits(), range(1, store.last_track() + 1)
        tracks = [Track(store.track_boxes(n)[0][1], store.descriptor(n), store.thumbnail(n)) for n in numbers]
    rows, random = [], np.random.default_rng(0)

    def timed(step, work, scale=1):
        start = time.process_time()
        work()
        rows.append([step, (time.process_time() - start) * scale])

    with create_store(scratch / "many") as writer:
        file, store = writer.add_file("many.mp4", *SIZES[0], 10), writer.written
        for row in range(DESCRIBED):
            writer.add_track(file, tracks[row % len(tracks)])
        timed(
            f"Traits, once a scan (scaled from {DESCRIBED:,})",
            lambda: describe_tracks(writer),
            MANY / DESCRIBED,
        )
        brief = replace(tracks[0], boxes=tracks[0].boxes[:2])
        for row in random.integers(len(traits), size=MANY - DESCRIBED):
            writer.add_traits(
                writer.add_track(file, brief), traits[row] + random.normal(0, 0.02, traits.shape[1])
            )
        names = [Name("group", 1, "person"), Name("track", 1, REJECT)]
        timed("Grouping", lambda: group_new_tracks(writer))
        timed(
            "Naming, and the model's names",
            lambda: (apply_names(writer, names), camera_classes(store, names, 1)),
        )
        timed("The report's section", lambda: groups_section(store))
    table(f"Groups and names of {MANY:,} tracks", ["Step", "CPU, s"], rows)


def main(scratch):
    speed(scratch, accuracy(scratch))
