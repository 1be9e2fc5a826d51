"""Each supported language has a tree-sitter grammar, and a query that finds its definitions.

A query marks a definition with its kind, and within it `@name`, `@body` and, for a method that is written outside its
type, `@owner`. `@scope` only lends its name to what it holds. The other marks say what counts as formatting:
`@comment` is left out, white space in `@text` is kept, the brackets of a `@group` are left out, and the end of a
`@block` is significant although only indentation shows it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..words import lines_with

MARKDOWN = "markdown"


@dataclass(frozen=True, slots=True)
class Grammar:
    module: str
    query: str
    entry: str = "language"  # The function of `module` that returns the grammar.
    optional: bytes = b""  # Characters that a formatter may add, drop or exchange.
    defining: re.Pattern[bytes] | None = None  # It is found in a line that defines a name, put as a NUL byte.


_PYTHON = """
(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @class
(module (expression_statement (assignment left: (identifier) @name right: (_)? @body) @constant))
(class_definition
    body: (block (expression_statement (assignment left: (identifier) @name right: (_)? @body) @constant)))
(comment) @comment
(expression_statement . (string) .) @comment
(string_content) @text
(parenthesized_expression) @group
(block) @block
"""
_JAVASCRIPT = """
(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(method_definition name: (_) @name body: (_) @body) @function
(variable_declarator name: (identifier) @name
    value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(variable_declarator name: (identifier) @name value: (_) @body) @constant
(comment) @comment
(string_fragment) @text
(parenthesized_expression) @group
(arrow_function parameters: (formal_parameters) @group)
(if_statement consequence: (statement_block . (_) .) @group)
"""
_FIELDS = """
({field} {name}: (_) @name value: (arrow_function body: (_) @body)) @function
({field} {name}: (_) @name value: (_)? @body) @constant
"""
_TYPESCRIPT = f"""{_JAVASCRIPT}{_FIELDS.format(field="public_field_definition", name="name")}
(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @type
(type_alias_declaration name: (_) @name value: (_) @body) @type
(enum_declaration name: (_) @name body: (_) @body) @type
(interface_body (method_signature name: (_) @name) @function)
(interface_body (property_signature name: (_) @name) @constant)
(abstract_method_signature name: (_) @name) @function
(internal_module name: (_) @name) @scope
(interface_body "," @comment)
(object_type "," @comment)
(union_type . "|" @comment)
"""
_GO = """
(function_declaration name: (_) @name body: (_)? @body) @function
(method_declaration
    receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name body: (_)? @body) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name type: (_) @body) @type
(type_alias name: (_) @name type: (_) @body) @type
(field_declaration name: (_) @name) @constant
(const_spec name: (identifier) @name value: (_)? @body) @constant
(var_spec name: (identifier) @name value: (_)? @body) @constant
(comment) @comment
[(interpreted_string_literal) (raw_string_literal)] @text
"""
_RUST = """
(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name body: (_)? @body) @type
(enum_item name: (_) @name body: (_) @body) @type
(union_item name: (_) @name body: (_) @body) @type
(trait_item name: (_) @name body: (_) @body) @type
(type_item name: (_) @name type: (_) @body) @type
(const_item name: (_) @name value: (_)? @body) @constant
(static_item name: (_) @name value: (_)? @body) @constant
(field_declaration name: (_) @name) @constant
(enum_variant name: (_) @name) @constant
(impl_item type: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @scope
(match_arm value: (block . (_) .) @group)
(match_arm "," @comment)
(closure_expression body: (block . (_) .) @group)
[(line_comment) (block_comment)] @comment
(string_content) @text
"""
_JAVA = """
(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @type
(enum_declaration name: (_) @name body: (_) @body) @type
(annotation_type_declaration name: (_) @name body: (_) @body) @type
(method_declaration name: (_) @name body: (_)? @body) @function
(constructor_declaration name: (_) @name body: (_) @body) @function
(field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @constant
(enum_constant name: (_) @name) @constant
(if_statement consequence: (block . (_) .) @group)
[(line_comment) (block_comment)] @comment
(string_fragment) @text
"""
# A name in C lies at the bottom of a declarator of any depth, so `@name` marks the declarator.
_C = """
(function_definition declarator: (_) @name body: (_) @body) @function
(struct_specifier name: (_) @name body: (_) @body) @type
(union_specifier name: (_) @name body: (_) @body) @type
(enum_specifier name: (_) @name body: (_) @body) @type
(type_definition type: (_) @body declarator: (_) @name) @type
(enumerator name: (_) @name value: (_)? @body) @constant
(preproc_def name: (_) @name value: (_)? @body) @constant
(preproc_function_def name: (_) @name value: (_)? @body) @function
(declaration declarator: (init_declarator declarator: (_) @name value: (_) @body)) @constant
(declaration declarator: (_) @name) @constant
(field_declaration declarator: (_) @name) @constant
(if_statement consequence: (compound_statement . (_) .) @group)
(comment) @comment
(string_content) @text
"""
_CPP = f"""{_C}
(class_specifier name: (_) @name body: (_) @body) @class
(alias_declaration name: (_) @name type: (_) @body) @type
(namespace_definition name: (_) @name) @scope
"""
_SHELL = """
(function_definition name: (_) @name body: (_) @body) @function
(program (variable_assignment name: (variable_name) @name value: (_)? @body) @constant)
(program (declaration_command (variable_assignment name: (variable_name) @name value: (_)? @body) @constant))
(comment) @comment
(function_definition ["function" "(" ")"] @comment)
[(string_content) (raw_string)] @text
"""

_PYTHON_LINE = re.compile(rb"\b(?:def|class)\s+\0(?!\w)|^\s{0,4}\0\s*[:=]")
_SHELL_LINE = re.compile(rb"\bfunction\s+\0|(?<![\w-])\0\s*\(\s*\)|^(?:[a-z]+\s+(?:-\w+\s+)*)?\0=")

GRAMMARS = {
    "python": Grammar("tree_sitter_python", _PYTHON, optional=b"\"';", defining=_PYTHON_LINE),
    "javascript": Grammar(
        "tree_sitter_javascript",
        _JAVASCRIPT + _FIELDS.format(field="field_definition", name="property"),
        optional=b"\"';",
    ),
    "typescript": Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_typescript", b"\"';"),
    "tsx": Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_tsx", b"\"';"),
    "go": Grammar("tree_sitter_go", _GO, optional=b";"),
    "rust": Grammar("tree_sitter_rust", _RUST),
    "java": Grammar("tree_sitter_java", _JAVA),
    "c": Grammar("tree_sitter_c", _C),
    "cpp": Grammar("tree_sitter_cpp", _CPP),
    "shell": Grammar("tree_sitter_bash", _SHELL, optional=b";", defining=_SHELL_LINE),
}
_EXTENSIONS = {
    extension: language
    for language, extensions in {
        "python": "py pyi",
        "javascript": "js jsx mjs cjs",
        "typescript": "ts mts cts",
        "tsx": "tsx",
        "go": "go",
        "rust": "rs",
        "java": "java",
        "c": "c",
        "cpp": "h cc cpp cxx hh hpp hxx",  # A `.h` file may be either, and the C++ grammar reads both.
        "shell": "sh bash",
        MARKDOWN: "md mdx markdown",
    }.items()
    for extension in extensions.split()
}
_INTERPRETERS = {b"sh": "shell", b"bash": "shell", b"python": "python", b"node": "javascript"}
_SHEBANG = re.compile(rb"#![^\n]*?\b(sh|bash|python|node)[\d.]*\b")


def language_of(path: str, data: bytes = b"") -> str | None:
    """Return the language of a file by its extension or, if it has none, by the first line of `data`."""
    name = path.rpartition("/")[2]
    if "." in name:
        return _EXTENSIONS.get(name.rpartition(".")[2].lower())
    shebang = _SHEBANG.match(data)
    return _INTERPRETERS[shebang[1]] if shebang else None


def defining_lines(path: str, data: bytes, name: str) -> Iterator[bytes]:
    """Yield, without parsing, each line of this content that looks as if it could define the name."""
    spelt, grammar = name.encode(errors="replace"), GRAMMARS.get(language_of(path, data) or "")
    for line in lines_with(data, name):
        if not (grammar and grammar.defining) or grammar.defining.search(line.replace(spelt, b"\0")):
            yield line
