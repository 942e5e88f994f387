import pytest

import harborco
from tests.kinds.registered import registered


@pytest.mark.parametrize(
    "study",
    registered(
        [
            {"kind": "questionnaire"},
            {"kind": "emotion_test", "emotion": "appraisal"},
            {"kind": "judging", "question": "stance", "texts": ["We can meet you halfway."]},
            {"extends": "framing-demo", "topic": "business", "batch_size": 1},
        ]
    ),
    ids=str,
)
def test_self_hosted_models_are_constrained_in_every_kind(server, tmp_path, study):
    run = harborco.run(study, tmp_path, agent="vllm:m", base_url=server.url, progress=False)
    assert run.complete
    assert {"response_format" in body for body in server.requests} == {True}
    assert list(run.stored.query("SELECT DISTINCT attempt FROM calls")) == [(0,)]
