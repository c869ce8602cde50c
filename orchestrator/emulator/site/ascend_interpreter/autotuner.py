"""Autotuning without a clock: any config may win on a card, so the verifier has each of them run."""

import ctypes
import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import triton

from . import specialisations, tile_trials
from .counts import uncounted
from .regions import Region, regions
from .reporting import NotEmulatedError, report

_FITS_ONLY_VARIABLE = "ASCEND_TRITON_FITS_ONLY"


def install() -> None:
    for module in (triton, triton.runtime, triton.runtime.autotuner):
        module.Config, module.autotune = Config, autotune


class Config:
    """Ascend's takes the compiler's options as keywords too."""

    def __init__(
        self,
        kwargs: Mapping[str, Any],
        num_warps: int = 4,
        num_stages: int = 2,
        pre_hook: Any = None,
        **options: Any,
    ) -> None:
        self.kwargs, self.pre_hook = dict(kwargs), pre_hook
        self.num_warps, self.num_stages = num_warps, num_stages
        self._options = {name: value for name, value in options.items() if value is not None}

    def all_kwargs(self) -> dict[str, Any]:
        return self.kwargs | self._options

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.all_kwargs().items())


def autotune(
    configs: Sequence[Config],
    key: Sequence[str],
    prune_configs_by: Mapping[str, Any] | None = None,
    reset_to_zero: Sequence[str] | None = None,
    restore_value: Sequence[str] | None = None,
    **others: Any,
) -> Callable[[Any], "Autotuner"]:
    if not configs and (isinstance(key, Mapping) or "hints" in others or "tiling_params" in others):
        raise NotEmulatedError("autotuning without a list of configs")
    prune = (prune_configs_by or {}).get("early_config_prune")
    has_hook = bool(others.get("pre_hook") or others.get("post_hook"))
    return lambda function: Autotuner(
        function, configs, key, prune, reset_to_zero or (), None if has_hook else restore_value or ()
    )


class Autotuner(triton.KernelInterface):  # type: ignore[misc]
    def __init__(
        self,
        function: Any,
        configs: Sequence[Config],
        key: Sequence[str],
        prune: Any,
        zeroed: Sequence[str],
        restored: Sequence[str] | None,
    ) -> None:
        """`restored` is None if the user's own hooks see to that."""
        self.fn, self.arg_names, self.configs = function, function.arg_names, list(configs) or [Config({})]
        self.cache: dict[object, Config] = {}
        self.emulated_choice = 0
        self.usable: list[Config] = []
        self._key, self._prune, self._zeroed, self._restored = key, prune, zeroed, restored

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        named = dict(zip(self.arg_names, arguments, strict=False))
        configs = list(self._prune(self.configs, named, **keywords)) if self._prune else self.configs
        named |= keywords
        shown = (getattr(value, "dtype", value) for name, value in named.items() if name in self.arg_names)
        call = " ".join(str(value) for value in shown if not callable(value))
        if specialisations.is_recording():
            with specialisations.alternatives(list(map(str, configs)), call):
                for config in configs:
                    self.fn.run(*arguments, **keywords | {"warmup": True}, **config.all_kwargs())
        fits_only = json.loads(os.environ.get(_FITS_ONLY_VARIABLE, "{}"))
        self.usable = [
            each for each in configs if call in fits_only.get(f"{self._name()} {each}", [call])
        ] or configs
        if wanted := tile_trials.wanted_config():
            self.usable = [each for each in configs if str(each) == wanted] or self.usable
        self.best_config = config = self.usable[self.emulated_choice % len(self.usable)]
        if specialisations.is_checking_grids():
            for each in self.usable:
                self.fn.run(*arguments, **keywords, **each.all_kwargs())

        def launch() -> Any:
            if config.pre_hook:
                config.pre_hook(named | config.all_kwargs())
            with specialisations.unrecorded():
                return self.fn.run(*arguments, **keywords, **config.all_kwargs())

        key = tuple(
            getattr(value, "dtype", None) or (name in self._key and value)
            for name, value in named.items()
            if name != "grid"
        )
        is_tuning = len(self.configs) > 1 and key not in self.cache
        self.cache[key] = config
        if is_tuning:
            for name in self._zeroed:
                named[name].zero_()
        result = launch()
        if is_tuning and (rewritten := self._read_and_written()):
            self._repeat(launch, rewritten)
        return result

    def _repeat(self, launch: Callable[[], object], rewritten: Sequence[Region]) -> None:
        """As on a card, where tuning launches it again and again."""
        before = {region: ctypes.string_at(region.start, region.size) for region in rewritten}
        with uncounted():
            launch()
        for region, content in before.items():
            if ctypes.string_at(region.start, region.size) != content:
                report(
                    kind="tuning_changes_tensor",
                    severity="warning",
                    message=f"Autotuning launches {self._name()} repeatedly, "
                    f"and each time {region.name} changes.",
                    hint=f'Give triton.autotune restore_value=["{region.name}"], or reset_to_zero for a sum.',
                )

    def _name(self) -> str:
        function = self.fn
        while hasattr(function, "fn"):
            function = function.fn
        return str(function.__name__)

    def _read_and_written(self) -> list[Region]:
        if self._restored is None:
            return []
        read = {region.start for region in regions if region.is_read}
        rewritten = [region for region in regions if region.is_written and region.start in read]
        safe = {region.start for region in regions if region.name in (*self._restored, *self._zeroed)}
        return [region for region in rewritten if region.start not in safe]
