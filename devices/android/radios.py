"""A profile's Wi-Fi and modem currents as the powers of radio states.

A modem's tail draws its idle current or, if that is missing or too low to listen on, its receive
current. With neither, it draws what a transfer does. A profile has no timers, so `lte`'s are kept.
"""

from statistics import fmean
from typing import NamedTuple

from devices.android.draft import MachineDraft, watts
from devices.android.profile import PLACEHOLDER_MA, Profile, ProfileError

_LISTENING_MA = 10
"""No receiver listens on less, so a smaller "idle" current is a sleep current."""
_MOST_MA = 2_000
_IDLE = "wifi.controller.idle"
_RX = "wifi.controller.rx"
_TX = "wifi.controller.tx"
_MODEM = "<modem>"


def _volts(profile: Profile, key: str, battery_v: float) -> float:
    millivolts = profile.number(key)
    if millivolts and 1_000 <= millivolts <= 10_000:
        return millivolts / 1000
    if millivolts:
        fault = f"{key} is {millivolts:g} mV, which is implausible"
        profile.warn(f"{fault}; the battery's {battery_v:g} V is used")
    return battery_v


def add_wifi(draft: MachineDraft) -> None:
    """Give the draft the powers of its Wi-Fi states, from the profile's currents if it has them."""
    profile = draft.profile
    idle, rx, tx = map(profile.current, (_IDLE, _RX, _TX))
    on = profile.current("wifi.on")
    active = profile.current("wifi.active")
    if idle and rx and tx:
        volts = _volts(profile, "wifi.controller.voltage", draft.volts)
        draft.power("wifi.transmit", _TX, volts=volts)
        draft.power("wifi.receive", _RX, volts=volts)
        if tx < rx:
            profile.warn(f"{_TX} ({tx:g} mA) is below rx ({rx:g} mA); they may be swapped")
        if idle > rx:
            profile.warn(f"{_IDLE} ({idle:g} mA) is above rx ({rx:g} mA), which is implausible")
        if active and not 1 / 3 < tx / active < 3:
            used = f"{_TX} ({tx:g} mA) is used, as on Android"
            profile.warn(f"{used}, but wifi.active says {active:g} mA")
        if idle >= _LISTENING_MA:
            draft.power("wifi.tail", _IDLE, volts=volts)
            _add_sleep(draft, on)
        else:
            _assume_tail(draft, _RX if rx <= tx else _TX, min(rx, tx), volts)
            draft.power("wifi.sleep", _IDLE, volts=volts)
            profile.warn(
                f"{_IDLE} ({idle:g} mA) is too low for a radio that listens, so it is taken as the "
                f"sleep current, and wifi.tail is assumed to be {min(rx, tx):g} mA"
            )
        _is_plausible(profile, _RX, rx)
        _is_plausible(profile, _TX, tx)
    elif active:
        # The ranges reach the Nexus 6's, whose datasheet has 9 and 2.3 times its wifi.active.
        draft.power("wifi.transmit", "wifi.active", range=(0.67, 9))
        draft.power("wifi.receive", "wifi.active", range=(0.67, 2.3))
        _assume_tail(draft, "wifi.active", active, draft.volts)
        _add_sleep(draft, on)
        if idle or rx or tx:
            fault = "wifi.controller lacks one of idle, rx and tx"
            profile.warn(f"{fault}, so wifi.active is used, as on Android")
        _is_plausible(profile, "wifi.active", active)
    else:
        for state in ("transmit", "receive", "tail", "sleep"):
            draft.borrow(f"wifi.{state}", (0.1, 3))
        fault = "it has neither wifi.active nor all of wifi.controller.idle, rx and tx"
        profile.warn(f"{fault}; {draft.like.name}'s Wi-Fi powers are ASSUMED")


def _is_plausible(profile: Profile, key: str, ma: float) -> bool:
    """Whether a radio at work can draw this. If not, the profile gets a warning."""
    if _LISTENING_MA <= ma <= _MOST_MA:
        return True
    usual = f"a radio at work draws {_LISTENING_MA} to {_MOST_MA} mA"
    profile.warn(f"{key} is {ma:g} mA, which is implausible; {usual}")
    return False


def _assume_tail(draft: MachineDraft, key: str, ma: float, volts: float) -> None:
    source = f"The profile has no listening current; as its {key}: {ma:g} mA at {volts:g} V"
    draft.assume("wifi.tail", watts(ma, volts), source, (0.1, 1))


def _add_sleep(draft: MachineDraft, on_ma: float | None) -> None:
    if on_ma is None:
        source = "Not in the profile; AT&T ARO's Wi-Fi standby power"
        draft.assume("wifi.sleep", "20 mW", source, (0.18, 1.9))
        return
    draft.power("wifi.sleep", "wifi.on")
    if on_ma > _LISTENING_MA:
        draft.profile.warn(
            f"wifi.on ({on_ma:g} mA) is high for a sleeping radio, and will shorten the battery's life"
        )


class _Draw(NamedTuple):
    """A current of the modem, and the key that gives it."""

    key: str
    ma: float
    volts: float

    @property
    def mw(self) -> float:
        return self.ma * self.volts

    def __str__(self) -> str:
        return f"{self.key} ({self.ma:.4g} mA)"


def _state_draws(profile: Profile, path: str, state: str, volts: float) -> list[_Draw]:
    """One state's currents: from <modem> for LTE, or for any network, or else the controller's."""
    for rat in ("LTE", "DEFAULT"):
        if found := profile.modem(path.format(rat)):
            return [_Draw(f"{_MODEM} {state}", ma, volts) for ma in found]
    key = f"modem.controller.{state}"
    return [_Draw(key, ma, volts) for ma in profile.array(key) if ma not in (0, PLACEHOLDER_MA)]


def _active_draws(
    profile: Profile, rx: list[_Draw], tx: list[_Draw], battery_v: float
) -> list[_Draw]:
    """The plausible figures for a modem at work, in Android's order of preference."""
    draws = []
    if radio_ma := profile.current("radio.active"):
        draws.append(_Draw("radio.active", radio_ma, battery_v))
    if rx and tx:
        key = f"the mean of {rx[0].key} and {tx[0].key}"
        mean = _Draw(key, fmean(draw.ma for draw in rx + tx), rx[0].volts)
        is_newest = rx[0].key.startswith(_MODEM) or tx[0].key.startswith(_MODEM)
        goes_first = is_newest or profile.is_example("radio.active")
        draws.insert(0 if goes_first else len(draws), mean)
    elif not draws and (rx or tx or profile.modem("active/*")):
        profile.warn(
            "the modem is left out: it has no radio.active, "
            "and not both a receive and a transmit current for LTE or the default network"
        )
    return [draw for draw in draws if _is_plausible(profile, draw.key, draw.ma)]


def _choose_active(profile: Profile, draws: list[_Draw], tail: _Draw | None) -> _Draw:
    """The first figure that is not below the modem's own tail, if there is one."""
    above_tail = [draw for draw in draws if tail is None or draw.mw >= tail.mw]
    chosen = (above_tail or draws)[0]
    if draws[0] not in above_tail:
        outcome = f"{chosen} is used" if above_tail else "one of them is wrong"
        rule = "a modem draws more at work than while it waits"
        profile.warn(f"{draws[0]} is below {tail}, but {rule}; {outcome}")
    elif not 1 / 3 < chosen.mw / draws[-1].mw < 3:
        profile.warn(f"{chosen} is used for the modem, but {draws[-1]} is far from it")
    if profile.is_example(chosen.key):
        profile.warn(f"{chosen} is as in Android's example, so it was probably not measured")
    return chosen


def cellular_link(profile: Profile, battery_v: float) -> str | None:
    """A scenario's `link` with the profile's modem currents, if it has any. They include the transfer."""
    try:
        volts = _volts(profile, "modem.controller.voltage", battery_v)
        idle = _state_draws(profile, "idle", "idle", volts)[:1]
        rx = _state_draws(profile, "active[@rat='{}']/receive", "rx", volts)[:1]
        tx = _state_draws(profile, "active[@rat='{}']/transmit", "tx", volts)
        draws = _active_draws(profile, rx, tx, battery_v)
    except ProfileError as error:
        profile.warn(f"the modem's currents are left out: {error}")
        return None
    if not draws:
        return None
    listening = (draw for draw in idle + rx if draw.ma >= _LISTENING_MA)
    tail = next((draw for draw in listening if _is_plausible(profile, draw.key, draw.ma)), None)
    active = _choose_active(profile, draws, tail)
    tail = tail or active
    powers = (
        f"active: {watts(active.ma, active.volts)}, up: 0, down: 0, "
        f"tail: {{0: {{power: {watts(tail.ma, tail.volts)}}}}}"
    )
    return f"{{base: lte, radio: {{{powers}, includes_stack: false}}}}"
