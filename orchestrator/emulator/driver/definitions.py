"""A declaration as a whole, with the names that it gives and those that it uses."""

import re
from collections.abc import Iterator
from functools import cached_property

from .declarations import KERNEL_MARK, Declaration, declarations
from .tokens import closing, outer_tokens, tokens

_ATTRIBUTE = re.compile(r"\b(?:__attribute__|alignas|decltype) \(|\[ ?|\bfinal\b")
_ACCESS = re.compile(r"^(?:(?:public|protected|private) : )+")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_BASES = re.compile(r"(?<!:) : (?!:).*")
_QUALIFIED_NAME = re.compile(r"((?:\w+ +: : (?:~ )?)*\w+) *$")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_MENTION = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
_HAS_NO_SYMBOL = {"template", "inline", "__inline__", "constexpr", "static"}


class Definition:
    def __init__(self, code: str, declaration: Declaration) -> None:
        self._code = code
        self.start, self.end = declaration.start, declaration.end
        self.is_kernel = KERNEL_MARK in code[declaration.start : declaration.body]
        self._opening = declaration.body
        self._words = _ATTRIBUTE.sub("", " ".join(token[0] for token in declaration.head))
        self._words = _ACCESS.sub("", self._words)
        while (shorter := _TEMPLATE_ARGUMENTS.sub("", self._words)) != self._words:
            self._words = shorter
        self._is_operator = "operator" in self._words.split()
        self.is_function = self._is_operator or re.match(r"[^=]*\(", self._words) is not None
        self._declarators = ""
        """What follows the braces of a class."""
        self.body: int | None = None
        """Where its body opens, if it is a function that has one."""
        if code[declaration.body] == "{":
            self._read_on(declaration.body)

    def _read_on(self, braces: int) -> None:
        """Past a constructor's initialisers, or to the semicolon after a class or a value."""
        for token in outer_tokens(self._code, braces):
            if self.is_function and token[0] == "{":
                self.body, self.end = token.start(), closing(self._code, token.start()) + 1
                following = next(tokens(self._code, self.end), None)
                if following is None or following[0] not in (",", "{"):
                    return
            elif token[0] in (";", "}"):
                self._declarators = self._code[self.end : token.start()]
                self.end = token.start()
                return

    @property
    def head(self) -> str:
        return self._code[self.start : self._opening]

    @property
    def is_template(self) -> bool:
        return self._words.startswith("template ")

    @property
    def is_class(self) -> bool:
        """Whether it defines one."""
        has_key = bool({"class", "struct", "union"} & set(self._words.split())) and "=" not in self._words
        return has_key and not self.is_function and self._code[self._opening] == "{"

    @cached_property
    def is_partial_specialisation(self) -> bool:
        if not (self.is_class and self.is_template and self.names) or re.match(
            r"template\s*<\s*>", self.head
        ):
            return False
        return bool(re.search(rf"\b(?:class|struct|union)\s+{self.names[-1]}\s*<", self.head))

    @property
    def contents(self) -> int | None:
        """Where the braces of a function or of a class open."""
        return self._opening if self.is_class else self.body

    @cached_property
    def members(self) -> list["Definition"]:
        """The functions that a class declares, with those of the classes in it."""
        if not self.is_class:
            return []
        inner = definitions(self._code, self._opening + 1, closing(self._code, self._opening))
        return [member for each in inner for member in ([each] if each.is_function else each.members)]

    @property
    def is_called_from_elsewhere(self) -> bool:
        """Whether other files, or launches, may need it to stay."""
        return self.body is not None and (self.is_kernel or not _HAS_NO_SYMBOL & set(self._words.split()))

    @property
    def is_using_directive(self) -> bool:
        return self._words.startswith("using namespace ")

    @cached_property
    def names(self) -> list[str]:
        """None for an operator, an assertion or a using-directive. A member's include its class's."""
        if self._is_operator or self.is_using_directive or self._words.startswith("static_assert"):
            return []
        head = re.split(r"[(=]", _BASES.sub("", self._words))[0]
        names = [name for part in head.split(",") for name in _QUALIFIED_NAME.findall(part)]
        if not self.is_function and (self._words.startswith("using ") or "=" not in self._words):
            names = [_NAME.findall(name)[-1] for name in names]
        found = _NAME.findall(" ".join([*names, self._declarators]))
        return [name for name in found if name not in ("struct", "class", "union", "enum")]

    @cached_property
    def mentions(self) -> set[str]:
        """Its words, but for those after a dot or an arrow."""
        return set(_MENTION.findall(self._code, self.start, self.end))

    def places_of(self, names: set[str]) -> list[int]:
        """Where it mentions any of them."""
        return [
            each.start() for each in _MENTION.finditer(self._code, self.start, self.end) if each[0] in names
        ]

    @cached_property
    def mentions_in_head(self) -> set[str]:
        return set(_MENTION.findall(self._code, self.start, self.contents or self.end))


def definitions(code: str, start: int = 0, end: int | None = None) -> Iterator[Definition]:
    position = start
    for declaration in declarations(code, start, end):
        if declaration.start >= position:
            definition = Definition(code, declaration)
            position = definition.end
            yield definition
