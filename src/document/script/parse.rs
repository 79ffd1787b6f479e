//! Finds the places for hooks in a syntax tree. This is the only file that knows the parser.
//!
//! No scope analysis is needed: `__sim` gives back whatever is not the real `location` or its owner.

use std::thread;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use super::{Hook, Hooks, Origin};

/// The parser recurses without limit, so it gets a deep stack and is spared deeper code.
const STACK_SIZE: usize = 512 << 20;
const DEEPEST: usize = 10_000;
/// Code this short and flat is safe on any thread's stack.
const SHORT: usize = 1024;
const FLAT: usize = 16;

/// `None` if the code does not parse.
pub(super) fn hooks(code: &str, origin: Origin) -> Option<Hooks> {
    if code.len() <= SHORT && nesting::<1>(code) <= FLAT {
        return parse(code, origin);
    }
    if nesting::<64>(code) > DEEPEST {
        return None;
    }
    thread::scope(|scope| {
        let stack_size = STACK_SIZE.min((code.len() + 64).saturating_mul(16 << 10));
        let builder = thread::Builder::new().stack_size(stack_size);
        builder
            .spawn_scoped(scope, || parse(code, origin))
            .ok()?
            .join()
            .ok()?
    })
}

/// An estimate of how deeply the code nests: its open brackets, and operators in a row. It takes
/// `STEP` bytes at a time, and may be off by a few times that.
fn nesting<const STEP: usize>(code: &str) -> usize {
    let (mut open, mut prefixes, mut deepest) = (0_usize, 0, 0);
    for step in code.as_bytes().as_chunks::<STEP>().0 {
        let count = |[a, b, c]: [u8; 3]| {
            let ones = (step.iter()).map(|&byte| u8::from((byte == a) | (byte == b) | (byte == c)));
            usize::from(ones.sum::<u8>())
        };
        let (opens, closes, operators) = (count(*b"([{"), count(*b")]}"), count(*b"!~~"));
        let is_in_a_row = opens + closes + operators == STEP;
        open = (open + opens).saturating_sub(closes);
        prefixes = if is_in_a_row { prefixes + operators } else { 0 };
        deepest = deepest.max(open + prefixes);
    }
    deepest
}

fn parse(code: &str, origin: Origin) -> Option<Hooks> {
    let source_type = match origin {
        Origin::File => SourceType::unambiguous(),
        Origin::Page => SourceType::script(),
        Origin::Module => SourceType::mjs(),
    };
    let options = ParseOptions {
        allow_return_outside_function: origin == Origin::Page,
        ..ParseOptions::default()
    };
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, code, source_type)
        .with_options(options)
        .parse();
    if parsed.panicked || !parsed.diagnostics.is_empty() {
        return None;
    }
    let is_module = origin == Origin::Module || parsed.module_record.has_module_syntax;
    let mut finder = Finder {
        code: code.as_bytes(),
        origin: if is_module { Origin::Module } else { origin },
        constructor_start: None,
        insertions: Vec::new(),
    };
    finder.visit_program(&parsed.program);
    let mut insertions = finder.insertions;
    if let Some(first) = parsed.program.body.first()
        && !is_module
        && !insertions.is_empty()
    {
        insertions.insert(0, (first.span().start as usize, Hook::Prologue));
    }
    insertions.sort_by_key(|&(at, _)| at);
    Some(Hooks {
        insertions,
        is_module,
    })
}

struct Finder<'c> {
    code: &'c [u8],
    origin: Origin,
    /// Where the expression after the latest `new` starts. A call there would become the class.
    constructor_start: Option<u32>,
    insertions: Vec<(usize, Hook)>,
}

impl Finder<'_> {
    fn insert(&mut self, at: u32, hook: Hook) {
        self.insertions.push((at as usize, hook));
    }

    /// Puts a call around `span`, and around the hooks that `visit` finds inside it.
    fn wrap(&mut self, span: Span, open: Hook, visit: impl FnOnce(&mut Self)) {
        if self.constructor_start == Some(span.start) {
            return visit(self);
        }
        let before = self.code[..span.start as usize].last();
        if before.is_some_and(u8::is_ascii_alphanumeric) {
            self.insert(span.start, Hook::Space);
        }
        self.insert(span.start, open);
        visit(self);
        self.insert(span.end, Hook::Close);
    }

    /// Visits an expression from which `location` is taken.
    fn owner(&mut self, owner: &Expression<'_>) {
        self.wrap(owner.span(), Hook::Open, |it| it.visit_expression(owner));
    }

    fn member(&mut self, object: &Expression<'_>, is_optional: bool) {
        let end = object.span().end;
        let may_be_cut_short = !is_optional && has_optional_step(object);
        if object.is_super() || (may_be_cut_short && self.code.get(end as usize) != Some(&b'.')) {
            return self.visit_expression(object);
        }
        self.owner(object);
        if may_be_cut_short {
            self.insert(end, Hook::Optional);
        }
    }

    fn destructure(&mut self, pattern: &BindingPattern<'_>, value: &Expression<'_>) {
        self.visit_binding_pattern(pattern);
        match pattern {
            BindingPattern::ObjectPattern(object)
                if object.properties.iter().any(|it| is_location_key(&it.key)) =>
            {
                self.owner(value);
            }
            _ => self.visit_expression(value),
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        if is_location(it) {
            self.wrap(it.span(), Hook::Open, |_| {});
        } else {
            walk::walk_expression(self, it);
        }
    }

    fn visit_unary_expression(&mut self, it: &UnaryExpression<'a>) {
        // `typeof location` must not throw where there is none.
        if !is_location(&it.argument) {
            walk::walk_unary_expression(self, it);
        }
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        self.constructor_start = Some(it.callee.span().start);
        walk::walk_new_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        match it.callee.as_member_expression() {
            Some(callee)
                if callee.static_property_name() == Some("postMessage")
                    && may_name_origin(&it.arguments) =>
            {
                self.member(callee.object(), callee.optional());
                self.visit_arguments(&it.arguments);
            }
            _ => walk::walk_call_expression(self, it),
        }
    }

    fn visit_static_member_expression(&mut self, it: &StaticMemberExpression<'a>) {
        if it.property.name == "location" {
            self.member(&it.object, it.optional);
        } else {
            self.visit_expression(&it.object);
        }
    }

    fn visit_computed_member_expression(&mut self, it: &ComputedMemberExpression<'a>) {
        if it.expression.is_specific_string_literal("location") {
            self.member(&it.object, it.optional);
        } else if is_top(&it.object) {
            self.member(&it.object, it.optional);
            self.visit_expression(&it.expression);
        } else {
            walk::walk_computed_member_expression(self, it);
        }
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        if it.shorthand && is_location(&it.value) {
            self.insert(it.span.end, Hook::Shorthand);
        } else {
            walk::walk_object_property(self, it);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        match &it.init {
            Some(value) => self.destructure(&it.id, value),
            None => self.visit_binding_pattern(&it.id),
        }
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        match &it.initializer {
            Some(value) => self.destructure(&it.pattern, value),
            None => self.visit_binding_pattern(&it.pattern),
        }
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.visit_assignment_target(&it.left);
        let is_location_property = |property: &AssignmentTargetProperty<'_>| match property {
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                is_location_key(&it.name)
            }
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(_) => false,
        };
        match &it.left {
            AssignmentTarget::AssignmentTargetIdentifier(target)
                if target.name == "location" && it.operator.is_assign() =>
            {
                let visit = |finder: &mut Self| finder.visit_expression(&it.right);
                self.wrap(it.right.span(), Hook::OpenAssigned, visit);
            }
            AssignmentTarget::ObjectAssignmentTarget(target)
                if target.properties.iter().any(is_location_property) =>
            {
                self.owner(&it.right);
            }
            _ => self.visit_expression(&it.right),
        }
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        if it.phase.is_none() {
            self.insert(it.span.start, Hook::Import(self.origin));
            self.insert(it.span.start + "import".len() as u32, Hook::ImportEnd);
        }
        walk::walk_import_expression(self, it);
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        self.insert(it.source.span.start, Hook::Specifier);
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        self.insert(it.source.span.start, Hook::Specifier);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.insert(it.source.span.start, Hook::Specifier);
    }
}

fn is_location(expression: &Expression<'_>) -> bool {
    matches!(expression, Expression::Identifier(it) if it.name == "location")
}

/// A message to a worker, to a port or to any origin needs no help.
fn may_name_origin(arguments: &[Argument<'_>]) -> bool {
    match arguments.get(1) {
        None | Some(Argument::ArrayExpression(_)) => false,
        Some(Argument::StringLiteral(origin)) => origin.value != "*",
        Some(_) => true,
    }
}

fn is_top(expression: &Expression<'_>) -> bool {
    expression.is_specific_id("top") || expression.is_specific_member_access("window", "top")
}

fn is_location_key(key: &PropertyKey<'_>) -> bool {
    key.is_specific_static_name("location")
}

fn has_optional_step(mut expression: &Expression<'_>) -> bool {
    loop {
        let (is_optional, inner) = match expression {
            Expression::CallExpression(call) => (call.optional, &call.callee),
            other => match other.as_member_expression() {
                Some(member) => (member.optional(), member.object()),
                None => return false,
            },
        };
        if is_optional {
            return true;
        }
        expression = inner;
    }
}
