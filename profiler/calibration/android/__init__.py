"""`calibrate --adb`: times a scenario's TFLite models on a connected Android phone."""

from profiler.base.errors import InputError

try:
    import adbutils  # noqa: F401
except ImportError:
    raise InputError(
        "--adb needs the extra `android`. In Splitwatt's folder, run: pip install '.[android]'"
    ) from None
except ValueError:  # the library reads the variable as it is imported
    raise InputError("ANDROID_ADB_SERVER_PORT must be a port's number, such as 5037") from None
