//! What a node is, and what part it plays in its parent.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The whole source.
    Root,
    /// Tokens that the grammar cannot place.
    Error,
    /// A function's definition.
    Function,
    Declaration,
    Typedef,
    Parameters,
    Parameter,
    /// A struct or union, or a GLSL block with its qualifiers.
    Struct,
    Members,
    /// One declaration among [`Kind::Members`].
    Member,
    Enum,
    Enumerator,
    Qualifier,
    TypeName,
    /// The type in a cast or a `sizeof`.
    TypeDescriptor,
    InitDeclarator,
    PointerDeclarator,
    ArrayDeclarator,
    FunctionDeclarator,
    Block,
    ExpressionStatement,
    If,
    Else,
    Loop,
    Switch,
    /// A `case` or `default`, with the statements up to the next.
    Case,
    Labelled,
    Return,
    /// `break`, `continue` or `goto`.
    Jump,
    /// A name, or the type that a GLSL constructor makes.
    Identifier,
    MemberName,
    Literal,
    Parenthesised,
    Comma,
    Unary,
    /// `++` or `--`.
    Update,
    Binary,
    Assignment,
    Conditional,
    /// A cast, or an OpenCL vector literal.
    Cast,
    Sizeof,
    Call,
    Arguments,
    Subscript,
    /// A member or a swizzle.
    Selection,
    CompoundLiteral,
    InitializerList,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    Type,
    Declarator,
    Name,
    Parameters,
    Body,
    Condition,
    /// An initializer, or what is cast.
    Value,
    Left,
    Right,
    /// What a prefix or postfix operator applies to, or the function that is called.
    Operand,
    Arguments,
    Index,
    Member,
    Other,
}

impl Kind {
    pub(super) fn of(grammar_name: &str) -> Kind {
        match grammar_name {
            "ERROR" => Kind::Error,
            "function_definition" => Kind::Function,
            "declaration" => Kind::Declaration,
            "type_definition" => Kind::Typedef,
            "parameter_list" => Kind::Parameters,
            "parameter_declaration" => Kind::Parameter,
            "struct_specifier" | "union_specifier" => Kind::Struct,
            "field_declaration_list" => Kind::Members,
            "field_declaration" => Kind::Member,
            "enum_specifier" => Kind::Enum,
            "enumerator" => Kind::Enumerator,
            "type_qualifier" => Kind::Qualifier,
            "primitive_type" | "type_identifier" => Kind::TypeName,
            "type_descriptor" => Kind::TypeDescriptor,
            "init_declarator" => Kind::InitDeclarator,
            "pointer_declarator" | "abstract_pointer_declarator" => Kind::PointerDeclarator,
            "array_declarator" | "abstract_array_declarator" => Kind::ArrayDeclarator,
            "function_declarator" => Kind::FunctionDeclarator,
            "compound_statement" => Kind::Block,
            "expression_statement" => Kind::ExpressionStatement,
            "if_statement" => Kind::If,
            "else_clause" => Kind::Else,
            "for_statement" | "while_statement" | "do_statement" => Kind::Loop,
            "switch_statement" => Kind::Switch,
            "case_statement" => Kind::Case,
            "labeled_statement" => Kind::Labelled,
            "return_statement" => Kind::Return,
            "break_statement" | "continue_statement" | "goto_statement" => Kind::Jump,
            "identifier" => Kind::Identifier,
            "field_identifier" => Kind::MemberName,
            "number_literal" | "string_literal" => Kind::Literal,
            "parenthesized_expression" => Kind::Parenthesised,
            "comma_expression" => Kind::Comma,
            "unary_expression" | "pointer_expression" => Kind::Unary,
            "update_expression" => Kind::Update,
            "binary_expression" => Kind::Binary,
            "assignment_expression" => Kind::Assignment,
            "conditional_expression" => Kind::Conditional,
            "cast_expression" => Kind::Cast,
            "sizeof_expression" => Kind::Sizeof,
            "call_expression" => Kind::Call,
            "argument_list" => Kind::Arguments,
            "subscript_expression" => Kind::Subscript,
            "field_expression" => Kind::Selection,
            "compound_literal_expression" => Kind::CompoundLiteral,
            "initializer_list" => Kind::InitializerList,
            _ => Kind::Other,
        }
    }

    /// Whether it may stand in a block. A declaration may.
    pub fn is_statement(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Declaration
                | Typedef
                | Block
                | ExpressionStatement
                | If
                | Loop
                | Switch
                | Case
                | Labelled
                | Return
                | Jump
        )
    }

    /// Whether it has a value. An [`Kind::Identifier`] that is being declared counts too.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        matches!(self, Identifier | Literal | Parenthesised | Comma | Unary | Update | Binary | Assignment)
            || matches!(self, Conditional | Cast | Sizeof | Call | Subscript | Selection | CompoundLiteral)
    }
}

impl Role {
    pub(super) fn of(grammar_name: Option<&str>) -> Role {
        match grammar_name.unwrap_or_default() {
            "type" => Role::Type,
            "declarator" => Role::Declarator,
            "name" => Role::Name,
            "parameters" => Role::Parameters,
            "body" => Role::Body,
            "condition" => Role::Condition,
            "value" => Role::Value,
            "left" => Role::Left,
            "right" => Role::Right,
            "argument" | "function" => Role::Operand,
            "arguments" => Role::Arguments,
            "index" => Role::Index,
            "field" => Role::Member,
            _ => Role::Other,
        }
    }
}
