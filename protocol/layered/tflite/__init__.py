"""TFLite files: reading and running. Only this package imports the `tflite` extra."""

from protocol.errors import ModelError

try:
    import ai_edge_litert  # noqa: F401
except ImportError:
    raise ModelError(
        "TFLite models need the extra `tflite`. In Splitwatt's folder, run: pip install '.[tflite]'"
    ) from None
