"""One appearance of a name, and the part that it plays."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Attr, Expr
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position


class Role(Enum):
    """The values are the words of the report's `kind`."""

    DEFINITION = "definition"  # def old(): ...
    PARAMETER = "parameter"  # def f(old): ...
    BINDING = "binding"  # old += 1
    REDIRECTION = "redirection"  # global old
    IMPORT = "import"  # from auth import old
    EXPORT = "export"  # export { old }
    ALIAS = "alias"  # from auth import x as old
    LISTING = "listing"  # __all__ = ["old"]
    TABLE = "table"  # LAZY = {"old": ".auth"}, in a module with a `__getattr__`
    MODULE = "module"  # import old
    CALL = "call"  # old()
    ARGUMENT = "argument"  # f(old)
    DECORATOR = "decorator"  # @old
    ANNOTATION = "annotation"  # x: old
    TAG = "tag"  # <Old />
    BASE = "base"  # class New(Old)
    CLASS_TEST = "class test"  # except Old, isinstance(x, Old), x instanceof Old
    PROBE = "probe"  # typeof old
    REFERENCE = "reference"  # any other read
    ASSIGNMENT = "assignment"  # auth.old = f
    LOOKUP = "lookup"  # getattr(auth, "old")
    PATCH = "patch"  # mock.patch("auth.old")
    STRING = "string"  # "auth.old"
    KEYWORD = "keyword"  # f(old=1)
    FIELD = "field"  # replace(user, old=1), asdict(user)["old"]
    DERIVED = "derived"  # client._Client__old, visit_Old
    KEY = "key"  # { old: 1 }
    LABEL = "label"  # a word of the syntax that nothing can be bound to: a loop's label, a tag of HTML
    COMMENT = "comment"
    TEXT = "text"  # prose or data
    UNKNOWN = "other"  # syntax that the language does not know

    @property
    def is_prose(self) -> bool:
        return self in (Role.COMMENT, Role.TEXT)

    @property
    def is_entry(self) -> bool:
        """Whether it is an entry of an import or export statement, which reads one name and binds another."""
        return self in (Role.IMPORT, Role.EXPORT)

    @property
    def passes_on(self) -> bool:
        """Whether it only makes the thing available under a name."""
        return self.is_entry or self in (Role.ALIAS, Role.LISTING, Role.TABLE)

    @property
    def declares(self) -> bool:
        return self in (Role.DEFINITION, Role.BINDING)

    @property
    def may_implement(self) -> bool:
        """Whether it may be an object literal's key that supplies a member of the literal's type."""
        return self in (Role.KEY, Role.DEFINITION)

    @property
    def is_value(self) -> bool:
        """Whether the thing is handed to code that may call it in any way."""
        return self in (Role.REFERENCE, Role.ARGUMENT, Role.DECORATOR)


class Cause(Enum):
    """What would have to be known to decide an unsure site."""

    RECEIVER = auto()  # the type of the object
    OWNER = auto()  # whether the object or class that declares a member is used as OLD's class
    ARGUMENT = auto()  # the type of an argument that a rule has a condition on
    KEY = auto()  # the value of a computed key
    MODULE = auto()  # which module an import or a value is
    STRING = auto()  # what is done with a string
    SPELLING = auto()  # whether the program compares a name at run time, which no alias can help
    LEAK = auto()  # it is a use, but other code that gets its object may need the old name
    SYNTAX = auto()  # how to read the code
    CONVENTION = auto()  # whether a framework or the language ties another name to this one


class Doubt(NamedTuple):
    """Why an occurrence can be neither rewritten nor ruled out."""

    cause: Cause
    reason: str
    span: tuple[int, int] | None = None  # of the receiver, the argument or the key, in the file's bytes
    is_remote: bool = False  # nothing but the spelling speaks for a use
    is_shared: bool = False  # neither verdict is the likelier, as where it may serve OLD and its namesakes alike
    through: frozenset[Symbol] = frozenset()  # it can get at OLD only as a name of these modules, which import it


RUN_AS_CODE = Doubt(Cause.STRING, "it is in a string that is run as code")


class Occurrence(NamedTuple):
    file: ParsedFile
    node: Node
    start: int
    end: int
    role: Role
    reads: Expr | None = None
    binds: Symbol | None = None  # the symbol whose name this token spells
    assigned_to: Symbol | None = None  # the symbol that receives what is read, as in an import or `x = old`
    entry: Node | None = None  # the list item or statement to repeat or remove along with this token
    whole: Node | None = None  # the expression that a direct reference could replace
    receiver: Node | None = None  # the object that the name is looked up on
    key: Expr | None = None  # a computed key. `reads` is then the object
    spell: str = "{}"  # how another name is written here
    path_start: int | None = None  # where the full path begins, in a string that is one
    doubt: Doubt | None = None
    also: Occurrence | None = None  # the token's other part, where one word is both a key and a variable

    @property
    def span(self) -> tuple[int, int]:
        return self.file.file_span(self.start, self.end)

    @property
    def position(self) -> Position:
        return Position(self.file.path, self.span[0])

    @property
    def where(self) -> str:
        """`path:line`, for a message."""
        return self.file.source.where(self.span[0])

    @property
    def word(self) -> str:
        return self.file.text[self.start : self.end].decode(errors="replace")

    @property
    def is_quoted(self) -> bool:
        """Whether it is the whole of a string."""
        before, after = self.file.text[self.start - 1 : self.start], self.file.text[self.end : self.end + 1]
        return before == after and before in (b'"', b"'") and self.node.end_byte == self.end

    @property
    def parts(self) -> tuple[Occurrence, ...]:
        return (self, self.also) if self.also else (self,)

    @property
    def base(self) -> Expr | None:
        """The object that the name is looked up on."""
        return self.reads.base if isinstance(self.reads, Attr) else None

    @property
    def variable(self) -> Symbol | None:
        """What it reads, if the token is looked up in the scopes around it."""
        if not isinstance(self.reads, Symbol) or self.role in (Role.LISTING, Role.TABLE, Role.IMPORT):
            return None
        if self.role is Role.EXPORT and self.reads.is_export:
            return None  # export { default } from "./other"
        return self.reads


class Access(NamedTuple):
    """A lookup by key, as a dynamic form reports it."""

    role: Role
    target: Expr  # the object that is looked into
    receiver: Node | None  # that object's expression, where another could take its place
    key: Node
    whole: Node | None = None  # the expression whose value is the attribute
    doubt: Doubt | None = None
