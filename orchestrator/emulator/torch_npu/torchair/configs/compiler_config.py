"""torchair's settings. Only the mode matters here; the rest tune the vendor's graph compiler."""


class _Settings:
    """Accepts any setting, at any depth."""

    def __getattr__(self, name: str) -> "_Settings":
        if name.startswith("_"):
            raise AttributeError(name)
        group = vars(self)[name] = _Settings()
        return group


class CompilerConfig(_Settings):
    def __init__(self) -> None:
        self.mode = "max-autotune"
