"""An enumeration for inner loops: Python 3.11 looks up an Enum's members five times slower than a class's."""


class Choice:
    """Each name that a subclass annotates becomes an instance of it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__:
            setattr(cls, name, cls(name))

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self._name}"
