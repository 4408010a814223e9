"""Plain names for constants, so that nobody needs to know a dotted path."""

import re

_OWNERS = ("device", "server")
_UNIT = r"(?P<unit>cpu|gpu|npu)"
_RATES = rf"(?:compute\.kernel_|{_UNIT}\.(?:fp32|fp16|int8)\.)"
_WAYS = {"rtt": "round-trip time", "up": "upload rate", "down": "download rate"}

# In a name, {owner} becomes "the phone" or "the server", and {unit} becomes "CPU", "GPU" or "NPU".
_OF_MACHINES = {
    rf"compute\.kernel|{_UNIT}\.(?:fp32|fp16|int8)|language\.\w+": "the model's time on {owner}",
    r"\w*model\.stages\.(?P<stage>\d+)": "the time of stage {stage} on {owner}",
    _RATES + "power": "the power of {owner}'s {unit} while it runs the model",
    _RATES + "mac": "{owner}'s time for a convolution",
    _RATES + "depthwise": "{owner}'s time for a depthwise convolution",
    _RATES + "grouped": "{owner}'s time for a grouped convolution",
    _RATES + "dense": "{owner}'s time for a matrix product",
    _RATES + "dense_output": "{owner}'s time between matrix products",
    _RATES + "weight": "{owner}'s time to read a weight",
    _RATES + "streamed": "{owner}'s time to multiply a matrix by one vector",
    _RATES + "output": "{owner}'s time to write a layer's output",
    _RATES + "head": "{owner}'s fixed time for each head of attention",
    _RATES + "call": "{owner}'s time to start the model",
    _RATES + r"\w*parallel": "how well {owner}'s cores share the model's work",
    _RATES + r"\w+_draw": "the power of {owner}'s {unit} in one kind of operation",
    r"(?:cold\.)?compute\.step": "{owner}'s fixed time for each step",
    r"(?:cold\.)?compute\.mac": "{owner}'s time for arithmetic in plain loops",
    r"(?:cold\.)?compute\.value": "{owner}'s time to copy a value",
    r"(?:cold\.)?compute\.sigmoid": "{owner}'s time for a sigmoid",
    r"(?:cold\.)?compute\.convert": "{owner}'s time to convert a value's format",
    r"(?:cold\.)?compute\.print": "{owner}'s time to write JSON",
    r"(?:cold\.)?compute\.parse": "{owner}'s time to read JSON",
    r"(?:cold\.)?compute\.object": "{owner}'s time to load a weight as a Java object",
    r"(?:cold\.)?compute\.message": "{owner}'s time to handle a message",
    r"(?:cold\.)?compute\.message_byte": "{owner}'s time for each byte of a message",
    r"(?:cold\.)?compute\.http": "{owner}'s extra time for HTTP",
    r"(?:cold\.)?compute\.connect": "{owner}'s time to open a connection",
    r"(?:cold\.)?compute\.cache": "the size of {owner}'s cache",
    r"(?:cold\.)?compute\.memory_rate": "the speed of {owner}'s memory",
    r"(?:cold\.)?storage\.(?:overflow_)?rate": "the speed of {owner}'s storage",
    r"(?:cold\.)?storage\.latency": "{owner}'s wait for its storage",
    r"(?:cold\.)?storage\.power": "the power of {owner}'s storage",
    r"(?:cold\.)?storage\.sync": "{owner}'s time for a safe write to storage",
    r"(?:cold\.)?compute\.scaling": "what {owner} gains from more threads",
    r"compute": "{owner}'s time to copy, convert and parse values",
    r"battery\.resistance": "the resistance of {owner}'s battery",
    r"cold\.after": "the pause after which {owner}'s caches are cold",
    r"cpu\.steps(?:\..+)?": "the power of {owner}'s CPU cores",
    r"cpu\.active": "the base power of {owner}'s CPU",
    r"(?:cold\.)?storage": "the speed of {owner}'s storage",
    r"memory": "{owner}'s free memory",
    r"battery\.capacity": "the capacity of {owner}'s battery",
    r"idle": "{owner}'s idle power",
    r"awake": "the power of keeping {owner} awake",
    r"wifi\.transmit": "the power of sending on Wi-Fi",
    r"wifi\.receive": "the power of receiving on Wi-Fi",
    r"wifi\.tail": "the power of listening on Wi-Fi after a message",
    r"wifi\.sleep": "the power of sleeping Wi-Fi",
    r"heat\.cpu_exponent": "how much heat slows {owner}'s CPU",
    r"heat\.time_constant": "the time that {owner} takes to warm up",
    r"heat\.\w*sustained": "the power that {owner} can keep up without throttling",
    rf"loading\.{_UNIT}(?:\.\w+)?": "the time to prepare the model for {owner}'s {unit}",
    rf"language\.{_UNIT}\.memory_rate": "the speed at which {owner}'s {unit} reads memory",
    rf"language\.{_UNIT}\.(?:wide_)?mac": "the time for arithmetic on {owner}'s {unit}",
    rf"language\.{_UNIT}\.eight_bit_speedup": "the gain from 8-bit weights on {owner}'s {unit}",
    rf"language\.{_UNIT}\.attention": "the time for attention on {owner}'s {unit}",
    rf"language\.{_UNIT}\.(?:pass|sequence)": "the fixed time for a token on {owner}'s {unit}",
    rf"language\.{_UNIT}\.(?:shard|mixture_\w+)": "the time that {owner}'s GPUs wait for each other",
    rf"language\.{_UNIT}\.power": "the power of {owner}'s {unit} while it runs the model",
    r"language\.\w+\.heat_share": "the heat that a language model makes in {owner}",
    r"api\.first_token": "the hosted service's time to its first token",
    r"api\.tokens_per_s": "the hosted service's rate of tokens",
}
_OF_LINKS = {
    r"(?P<way>rtt|up|down)": "the {way}",
    r"spread\.(?P<way>rtt|up|down)(?:\..+)?": "the variation in the {way}",
    r"places\.(?P<way>rtt|up|down)": "the {way} in the user's place",
    r"places\.power": "the strength of the user's signal",
    r"upload_wait\.above": "the size above which an upload takes an extra round trip",
    r"upload_wait\.round_trips": "the extra wait of a large upload",
    r"radio\.switch\.(?P<way>rtt|up|down)": "the {way} before the switch from LTE to 5G",
    r"radio\.switch\.time": "the time to switch from LTE to 5G",
    r"radio\.switch\.power": "the power of switching from LTE to 5G",
    r"background": "whether other apps keep the radio awake",
    r"loss": "the share of packets that are lost",
    r"jitter": "the link's jitter",
    r"sleep_after": "the time for which Wi-Fi listens after a message",
    r"beacon": "the time between Wi-Fi beacons",
    r"power_factor": "the extra power of this kind of Wi-Fi",
    r"interval": "the connection interval that the phone grants",
    r"payload": "the size of packet that the phone grants",
    r"packets_per_event": "the number of packets that the phone takes in an event",
    r"event_energy": "the energy of an empty connection event",
    r"air_power": "the power of sending and receiving",
    r"radio\.sleep": "the power of the sleeping radio",
    r"radio\.active": "the power of the active radio",
    r"radio\.up": "the radio's energy for each bit sent",
    r"radio\.down": "the radio's energy for each bit received",
    r"radio\.promotion\.power": "the power of waking the radio",
    r"radio\.promotion\.time": "the time to wake the radio",
    r"radio\.tail\.\d+\.power": "the radio's power while it stays awake after a message",
    r"radio\.tail\.\d+\.time": "the time for which the radio stays awake after a message",
    r"radio\.listening\.power": "the radio's power just after a packet",
    r"radio\.listening\.time": "the time for which the radio listens after a packet",
    r"radio\.drx\.\w+": "the time between a quiet radio's checks for packets",
}


def plain_name(path: str, entry: str = "", device: str = "phone") -> str:
    """Name a constant, as in "the upload rate", or with an `entry`, "the upload rate on lte".

    One with no plain name keeps its path.
    """
    owner, _, inner = path.partition(".")
    names = _OF_LINKS if owner == "link" else _OF_MACHINES if owner in _OWNERS else {}
    for pattern, name in names.items():
        found = re.fullmatch(pattern, inner)
        if found:
            parts = found.groupdict()
            is_placed = entry and "{owner}" not in name
            return (name + " on {entry}" if is_placed else name).format(
                entry=entry,
                owner=entry or f"the {device if owner == 'device' else owner}",
                unit=(parts.get("unit") or "cpu").upper(),
                stage=parts.get("stage"),
                way=_WAYS.get(parts.get("way", "")),
            )
    return path


def plain_names(paths: list[str], device: str) -> list[str]:
    """Name constants, and give a name that several share only once."""
    return list(dict.fromkeys(plain_name(path, device=device) for path in paths))
