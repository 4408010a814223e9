"""ONNX graphs: reading and running. Only this package imports the `onnx` extra."""

from protocol.errors import ModelError

try:
    import onnx  # noqa: F401
    import onnxruntime
except ImportError:
    raise ModelError(
        "ONNX models need the extra `onnx`. In Splitwatt's folder, run: pip install '.[onnx]'"
    ) from None

# For a program that imported onnxruntime before `protocol` could set ORT_DISABLE_TELEMETRY.
onnxruntime.disable_telemetry_events()
