import logging

from wavesift import compiling


def test_without_a_cache_it_compiles_and_promises_no_faster_run(monkeypatch, caplog):
    announcer = compiling._Announcer
    monkeypatch.setattr(announcer, "outlook", announcer.outlook)
    monkeypatch.setattr(announcer, "announced", False)
    homeless = eval("lambda x: x + 1", {"__name__": "wavesift"})  # no file, so no cache beside it
    with caplog.at_level(logging.INFO, "wavesift"):
        assert compiling.compiled(homeless)(1) == 2
    assert "NUMBA_CACHE_DIR" in caplog.text
