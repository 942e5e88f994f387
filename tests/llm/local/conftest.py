import pytest
from huggingface_hub import constants

from tests.llm.local.tiny_model import GAME, FakeHub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serve a fake Hugging Face hub on loopback, and give its client empty caches."""
    with FakeHub() as fake:
        settings = {
            "ENDPOINT": fake.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": fake.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache/hub"),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_OFFLINE": False,
            "HF_ASSETS_CACHE": str(tmp_path / "cache/assets"),
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", fake.url)
        yield fake
        fake.shutdown()


@pytest.fixture
def study(tmp_path):
    (tmp_path / "fence.yaml").write_text(GAME)
    return {
        "game": str(tmp_path / "fence.yaml"),
        "rounds": 1,
        "threads": 1,
        "max_tokens": 600,
        "context": 4096,
        "retries": 0,
        "reasks": 0,
        "temperature": 0,
    }
