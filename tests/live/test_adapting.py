from dataclasses import replace

import polars as pl
import pytest
from live.servers import http_file
from pipeline.clips import QUICK

import wherewhat
from wherewhat.errors import UsageError
from wherewhat.pipeline.live import running
from wherewhat.pipeline.live.opening import SPOOL_PREFIX


def test_a_stream_adapts_keeps_its_tracks_and_goes_on_after_a_restart(
    street_model, street_ts, serve, tmp_path, monkeypatch
):
    address = f"http://127.0.0.1:{serve(http_file(street_ts.read_bytes())).port}/street.ts"
    given = replace(street_model, settings=QUICK)
    given.save(file := tmp_path / "model.safetensors")
    results = wherewhat.run(address, tmp_path, model=file, frames=slice(95), adapt=5)
    adapted = wherewhat.load_model(tmp_path / "model-named.safetensors")
    assert results.message is None and adapted.memory.generations == 2 and adapted.size == given.size
    assert wherewhat.load_model(file).digest() == given.digest() != adapted.digest()
    tracks = pl.read_csv(tmp_path / "tracks.csv")
    before, after = (set(tracks.filter(frame=frame)["track"]) for frame in (48, 56))
    assert len(before & after) >= max(len(before) - 1, 2)
    assert not list(tmp_path.rglob(f"{SPOOL_PREFIX}*"))

    used, follower = [], running.Follower
    monkeypatch.setattr(
        running, "Follower", lambda model, *rest: used.append(model) or follower(model, *rest)
    )
    wherewhat.run(address, tmp_path, model=file, frames=slice(5), adapt=5)
    assert [model.digest() for model in used] == [adapted.digest()]


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_too_short_a_period_is_refused(seconds, serve, tmp_path):
    with pytest.raises(UsageError, match="seconds or more"):
        wherewhat.run(f"http://127.0.0.1:{serve(http_file(b'')).port}", tmp_path, adapt=seconds)
