"""Whether the trust that `run` reports, with no ground truth, follows AP.

`accuracy` prints the same tables from the models that it learns.
"""

from dataclasses import replace
from functools import partial

from scipy.stats import spearmanr

import wherewhat
from benchmarks.common import FOOTAGE, PETS, SCENES, Scene, score, side_by_side, table
from wherewhat.motion import survey
from wherewhat.pipeline.catalogue import catalogue
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.surveying import survey_samples
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import silent

HIGHWAY = Scene("cdnet-highway")
SHARES = ["boxed", "agreed", "tracked", "unbroken"]


def model_file(scratch, scene):
    return scratch / f"{scene.name}.model"


def trust_in(folder, video, model=None, frames=None):
    return wherewhat.run(video, folder, model=model, frames=frames, jobs=1).trust[1]


def of_scene(scratch, scene):
    return trust_in(scratch / f"{scene.name} run", scene.video, model_file(scratch, scene))


def precision_of(scratch, scene, model):
    file = scratch / f"{scene.name} trust.txt"
    wherewhat.detect(model, scene.video, file, frames=scene.testing, jobs=1)
    return score.average_precision(*scene.judge(file))


def misplaced(scratch, learned_on, scene):
    """`run` refuses a model of another view, so this one gets the new view and keeps its old objects."""
    model = wherewhat.load_model(model_file(scratch, learned_on))
    entries = catalogue(find_inputs(scene.video, None, None), Workers(1), silent)
    scenery = replace(survey(survey_samples(entries)), habits=model.scenery.habits)
    model = replace(model, size=entries[0].size, scenery=scenery)
    trust = trust_in(scratch / f"{scene.name} misplaced", scene.video, model, scene.testing)
    return row(f"{learned_on.name}'s model on {scene.name}", precision_of(scratch, scene, model), trust)


def row(name, precision, trust):
    return (
        name,
        precision,
        trust.score,
        *(trust.shares[share] for share in SHARES),
        trust.verdict,
        trust.cause,
    )


def tables(scratch, precisions):
    """Takes each scene's AP, of the model in its `model_file`. Trust is that of the whole recording."""
    trusts = side_by_side(partial(of_scene, scratch), SCENES)
    rank = spearmanr(precisions, [trust.score for trust in trusts]).statistic
    header = ["Scene", "AP", "Trust", *SHARES, "Verdict", "Cause given"]
    rows = map(row, [scene.name for scene in SCENES], precisions, trusts)
    table(f"Trust against AP: Spearman {rank:.2f}", header, sorted(rows, key=lambda row: -row[1]))
    failures = side_by_side(partial(misplaced, scratch), [HIGHWAY, PETS], [PETS, HIGHWAY])
    crossing = trust_in(scratch / "crossing", FOOTAGE / "street-crossing.avi")
    table("Trust where it should fail", header, [*failures, row("street-crossing", "no labels", crossing)])


def learned(scratch, scene):
    model = wherewhat.learn(scene.video, model_file(scratch, scene), frames=scene.training, jobs=1)
    return precision_of(scratch, scene, model)


def main(scratch):
    tables(scratch, side_by_side(partial(learned, scratch), SCENES))
