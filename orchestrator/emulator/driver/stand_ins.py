"""Lets a source compile without the code that needs what the emulator lacks.

A declaration that fails for such a gap is left out, and so is whatever names it. A kernel, or a function that
other files may call, stays as a stand-in: its body only reports the gap. The rest of the source is compiled
and checked as usual, so a mistake there is still an error.

A template's member function loses only its body, which fails to compile where it is used. So the class still
serves the kernels that do not use it. A partial specialisation is emptied likewise, and the others stay.
"""

import os
import re
from bisect import bisect
from collections.abc import Container
from functools import cached_property

from . import reporting
from .declarations import KERNEL_MARK
from .definitions import Definition, definitions
from .gaps import Gap, gap_of
from .ir import Place
from .missing_api import BUILT_IN
from .reporting import Notice, Remark
from .tokens import RewriteError, location
from .users_code import UsersCode

_MARK = re.compile(r'__ascemu_lacks__\("([^"]*)"\)')
_INSTANTIATION = re.compile(r"^(.+?):(\d+):\d+: note: (?:in instantiation of|while substituting)", re.M)
_BROKEN_RULE = re.compile(r"static assertion failed.*\[\w+\]$")
# device_log.py looks for this in what was built.
_HAS_KERNELS = '\n__attribute__((used, retain)) static const char ascemu_mark[] = "ascemu-has-kernels";\n'
# What is left has loose ends, and the project may compile with -Werror.
_LOOSE_ENDS = ("unused", "unused-parameter", "extra-semi", "undefined-inline", "undefined-internal")
_QUIETLY = "".join(f'#pragma clang diagnostic ignored "-W{name}"\n' for name in _LOOSE_ENDS)
_REFUSAL = '{ static_assert(false, "the emulator lacks this member"); }'
_MOST_NOTICES = 5
_MOST_NAMES = 3
_HINT = "That code went unchecked, and launching or calling it gives no verdict. Use --target npu."


class StandIns:
    def __init__(self, text: str, missing_headers: list[Gap], root: str) -> None:
        """`text` is the preprocessed source."""
        self._root = root
        self._text = _MARK.sub(lambda mark: " " * len(mark[0]), text)
        self.code = UsersCode(self._text, root)
        self._missing_headers = missing_headers
        self._hidden_by = next(iter(missing_headers), None)
        """A missing header or built-in may explain any error, as nobody knows what it declares."""
        self._gaps: dict[Definition, Gap] = {}
        """Why each is left out."""
        self._removed: set[Definition] = set()
        """Those that leave no stand-in."""
        self._emptied: dict[Definition, Gap] = {}
        """The members of templates that have lost their bodies, and the specialisations without members."""
        for mark in _MARK.finditer(text):
            self._leave_out_marked(mark.start(), Gap(mark[1], location(text, mark.start())))

    def _leave_out_marked(self, position: int, gap: Gap) -> None:
        # A qualifier may come before the first word of its declaration.
        index = bisect(self._definitions, position, key=lambda each: each.end)
        marked = self._definitions[index] if index < len(self._definitions) else None
        if marked is None:
            return
        if marked.is_kernel and marked.body is None:
            # Its definition will have a stand-in. But no launch of another source's AI CPU kernel compiles.
            is_defined_here = any(each.body and each.names == marked.names for each in self._definitions)
            if is_defined_here or "__aicpu__" not in gap.what:
                return
        member = next((each for each in _lazy_members(marked) if position < each.end), None)
        if member and not self.code.text[position : member.start].strip():  # In it, or just before it.
            self._emptied.setdefault(member, gap)
        elif marked not in self._emptied:
            self._leave_out(marked, gap, has_good_head=True)

    @cached_property
    def _definitions(self) -> list[Definition]:
        return list(definitions(self.code.text))

    @property
    def has_real_kernels(self) -> bool:
        if KERNEL_MARK not in self.code.text:
            return False
        return any(each.is_kernel and each.body and each not in self._gaps for each in self._definitions)

    def lost_kernels(self) -> dict[str, str]:
        """Those that have not even a stand-in, each with what it lacks."""
        return {
            each.names[-1]: self._gaps[each].what for each in self._removed if each.is_kernel and each.names
        }

    def text(self) -> str:
        """Without what is left out. No line moves."""
        left_out = self._left_out()
        pieces, position = [_QUIETLY if left_out else ""], 0
        for definition in sorted(left_out, key=lambda each: each.start):
            start, stand_in = definition.start, ""
            if definition not in self._gaps:
                if definition.contents is None:
                    continue
                start, stand_in = definition.contents, _REFUSAL
            elif definition.body and definition not in self._removed:
                start, stand_in = definition.body, _stand_in(self._gaps[definition])
            lines = re.sub(r"(?m)^(?!# \d).+", "", self._text[start : definition.end])
            pieces += [self._text[position:start], stand_in, lines]
            position = definition.end
        return "".join([*pieces, self._text[position:], _HAS_KERNELS if self.has_real_kernels else ""])

    def leave_out_failures(self, diagnostics: str) -> bool:
        """False if the first of these errors is the project's own, so that compiling again is of no use."""
        errors = [each for each in reporting.remarks(diagnostics) if each.is_error]
        # The compiler may complain of a line in other words before it names what it does not know.
        gaps = {each[:2]: gap for each in reversed(errors) if (gap := gap_of(each, self._root))}
        built_ins = (gap for gap in reversed(gaps.values()) if gap.what.startswith(BUILT_IN))
        self._hidden_by = self._hidden_by or next(built_ins, None)
        earlier, emptied_earlier, before = dict(self._gaps), dict(self._emptied), self._progress()
        decided: set[Definition] = set()
        for error in errors:
            gap = gaps.get(error[:2]) or (None if _BROKEN_RULE.match(error.message) else self._hidden_by)
            member = self._lazy_part_at(error, emptied_earlier)
            if member and member in emptied_earlier:
                gap = emptied_earlier[member]
            for definition, is_in_body in self._blamed(error, kernel_pays=member in emptied_earlier):
                is_its_own = member in _lazy_members(definition) and not _INSTANTIATION.search(error.notes)
                if member and gap and is_its_own and member.body and member not in emptied_earlier:
                    self._emptied.setdefault(member, gap)
                    continue
                if definition in decided:
                    continue
                if definition in earlier:
                    self._leave_out(definition, earlier[definition], has_good_head=False)
                elif gap:
                    self._leave_out(definition, gap, has_good_head=is_in_body)
                decided.add(definition)
            if self._progress() == before:
                if self._leave_out_whole_classes():
                    return True
                if gap:
                    raise RewriteError(f"{gap.place[0]}:{gap.place[1]}: error: the emulator lacks {gap.what}")
                return False
        return bool(errors)

    def notices(self, source: str) -> list[Notice]:
        """`source` is the file's name. model/unchecked_code.py reads the gap from the message."""
        names: dict[str, list[str]] = {}
        left_out = self._left_out()
        places = {gap.what: gap.place for gap in reversed([*self._missing_headers, *left_out.values()])}
        for definition in sorted(left_out, key=lambda each: (not each.is_kernel, each.start)):
            names.setdefault(left_out[definition].what, []).extend(definition.names[-1:])
        names |= {gap.what: [] for gap in self._missing_headers if gap.what not in names}
        return [
            Notice(
                places[what],
                "code_unchecked",
                f"The emulator lacks {what}, so {source} was compiled without {_listed(names[what])}.",
                _HINT,
            )
            for what in list(names)[:_MOST_NOTICES]
        ]

    def _leave_out_whole_classes(self) -> bool:
        """Code around an emptied member may fail in words that name no gap. False if there is none."""
        members = {member: gap for member, gap in self._left_out().items() if member not in self._gaps}
        for member, gap in members.items():
            whole = next(each for each in self._definitions if member.start < each.end)
            self._leave_out(whole, gap, has_good_head=whole.is_class and whole is not member)
        return bool(members)

    def _progress(self) -> int:
        return len(self._gaps) + len(self._removed) + len(self._emptied)

    def _left_out(self) -> dict[Definition, Gap]:
        """With what is emptied, unless its class has gone or is empty."""
        wholes = [*self._gaps, *(each for each in self._emptied if each.is_class)]
        return self._gaps | {
            part: gap
            for part, gap in self._emptied.items()
            if part not in self._gaps
            and not any(each is not part and each.start <= part.start < each.end for each in wholes)
        }

    def _lazy_part_at(self, error: Remark, emptied: Container[Definition]) -> Definition | None:
        found = (
            part
            for start, end in self.code.spans((error.file, error.line))
            for each in self._definitions
            if each.start < end and start < each.end
            for part in ([each] if each in emptied else _lazy_members(each))
            if part.start < end and start < part.end
        )
        return next(found, None)

    def _blamed(self, error: Remark, kernel_pays: bool) -> list[tuple[Definition, bool]]:
        """Each with whether the error is in its body.

        A template may suit others, so its outermost user pays. `kernel_pays` spares the host code beyond.
        """
        places = [(file, int(line)) for file, line in reversed(_INSTANTIATION.findall(error.notes))]
        users = (self._definitions_at(place) for place in [*places, (error.file, error.line)])
        if kernel_pays:
            users = (found for found in sorted(users, key=_has_no_kernel_body))
        return next(filter(None, users), [])

    def _definitions_at(self, place: Place) -> list[tuple[Definition, bool]]:
        return [
            (each, each.contents is not None and each.contents < end)
            for start, end in self.code.spans(place)
            for each in self._definitions
            if each.start < end and start < each.end
        ]

    def _leave_out(self, first: Definition, gap: Gap, has_good_head: bool) -> None:
        pending = [(first, has_good_head)]
        while pending:
            definition, has_good_head = pending.pop()
            whole = definition if has_good_head and definition.is_class else self._class_before(definition)
            if whole and whole.is_partial_specialisation:
                self._empty_specialisation(whole, gap)
                continue
            self._gaps.setdefault(definition, gap)
            if definition in self._removed or (has_good_head and definition.is_called_from_elsewhere):
                continue
            self._removed.add(definition)
            if definition.is_using_directive:
                self._hidden_by = self._hidden_by or gap
            elif names := set(definition.names):
                # Overloads and specialisations go too, or another one might take its place unseen.
                for user in (each for each in self._definitions if names & each.mentions):
                    if members := _members_holding(user, user.places_of(names)):
                        self._emptied = dict.fromkeys(members, gap) | self._emptied
                    else:
                        pending.append((user, not names & user.mentions_in_head))
            else:
                self._hidden_by = self._hidden_by or gap
                pending += ((each, True) for each in self._definitions if each.is_kernel and each.body)

    def _class_before(self, member: Definition) -> Definition | None:
        """The class of a member that is defined outside it: the last of that name."""
        if not member.is_function or len(member.names) < 2:
            return None
        earlier = reversed(self._definitions[: self._definitions.index(member)])
        return next((each for each in earlier if each.is_class and member.names[-2] in each.names), None)

    def _empty_specialisation(self, whole: Definition, gap: Gap) -> None:
        self._emptied.setdefault(whole, gap)
        for member in self._definitions:
            if self._class_before(member) is whole:
                self._gaps.setdefault(member, gap)
                self._removed.add(member)


def _members_holding(definition: Definition, places: list[int]) -> list[Definition]:
    """The lazy members in whose bodies all those places lie. None if one lies elsewhere."""
    members = [each for each in _lazy_members(definition) if each.body]
    holders = [next((each for each in members if (each.body or 0) < at < each.end), None) for at in places]
    return [] if None in holders else list(filter(None, holders))


def _has_no_kernel_body(found: list[tuple[Definition, bool]]) -> bool:
    return not any(each.is_kernel and is_in_body for each, is_in_body in found)


def _lazy_members(definition: Definition) -> list[Definition]:
    """The member functions in it that are compiled only where they are used."""
    if definition.is_function:
        return [definition] if definition.is_template and len(definition.names) > 1 else []
    return [each for each in definition.members if definition.is_template or each.is_template]


def _stand_in(gap: Gap) -> str:
    file, line = gap.place
    return f"{{ ::ascemu::ReportGap({_literal(gap.what)}, {_literal(file)}, {line}); }}"


def _literal(text: str) -> str:
    escaped = (
        chr(byte) if re.match(rb"[\w /.:-]", bytes([byte])) else f"\\{byte:03o}" for byte in os.fsencode(text)
    )
    return f'"{"".join(escaped)}"'


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more or "it"
