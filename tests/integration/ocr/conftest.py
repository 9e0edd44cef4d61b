import pytest

from docparse.api.inference import EngineSettings
from docparse.inference import create_engine


@pytest.fixture(scope="package")
def engine(ocr_models):
    return create_engine(EngineSettings(models=ocr_models))
