"""Functions that turn stored runs into data frames of results. Nothing here calls a model.

The public names, such as `harborco.analysis.success`, are listed in `__init__.pyi`. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
