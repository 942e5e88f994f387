import socket
import time

import httpx2
import pytest

import harborco
from harborco.cli.main import main
from tests.web.serving import Served


def test_a_busy_port_is_named_before_any_folder_is_made(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit):
        main(["serve", "play", "--port", str(taken.getsockname()[1]), "--out", str(tmp_path / "run")])
    assert "Try another --port" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_missing_key_leaves_no_folder_and_no_key_file(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SystemExit):
        main(["serve", "play", "--port", "0", "--agent", "openai:MODEL", "--out", str(tmp_path / "run")])
    assert "OPENAI_API_KEY" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.slow
def test_ctrl_c_saves_the_call_in_flight_and_the_log_has_each_token_once(tmp_path, server):
    server.latency, out = 1.5, tmp_path / "run"
    with Served("play", out, "--agent", "compatible:fake", "--base-url", server.url) as served:
        assert served.researcher.startswith("http://127.0.0.1:")
        assert httpx2.post(*served.seats, data={"step": "person-0"}, trust_env=False).status_code == 303
        while not server.in_flight:
            time.sleep(0.01)
    assert served.process.returncode == 0 and served.log.read_text().count(served.seats[0][-24:]) == 1
    assert len(harborco.load(out).turns) == 1 + len(server.requests) == 2
