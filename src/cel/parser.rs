//! Tokens to a tree, by recursive descent.

use std::ops::Range;

use super::lexer::{Lexer, Token, is_word_character};
use super::syntax::{Expr, Form, Literal, OPERATORS};
use super::{CompileError, MAX_DEPTH};
use crate::diagnostic::words::quote;

type Parsed<T = Expr> = Result<T, CompileError>;

pub(super) fn parse(source: &str) -> Parsed {
    let mut parser = Parser { source, lexer: Lexer::new(source), token: Token::End, span: 0..0, end: 0, depth: 0 };
    parser.advance()?;
    let root = parser.expression()?;
    if matches!(parser.token, Token::End) { Ok(root) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'s> {
    source: &'s str,
    lexer: Lexer<'s>,
    /// The next token, and where it is.
    token: Token,
    span: Range<usize>,
    /// Of the last token that was taken.
    end: usize,
    depth: usize,
}

fn too_deep(offset: usize) -> CompileError {
    CompileError::unsupported(offset, format!("it is nested more than {MAX_DEPTH} levels deep"))
}

impl<'s> Parser<'s> {
    fn text(&self) -> &'s str {
        self.source.get(self.span.clone()).unwrap_or_default()
    }

    fn advance(&mut self) -> Parsed<()> {
        self.end = self.span.end;
        (self.token, self.span) = self.lexer.next()?;
        Ok(())
    }

    fn eat(&mut self, text: &str) -> Parsed<bool> {
        if self.text() == text { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.unexpected(&quote(text))) }
    }

    fn unexpected(&self, wanted: &str) -> CompileError {
        let message = match self.text() {
            "" => return CompileError::invalid(self.end, format!("it ends where {wanted} should follow")),
            "and" => "`and` is not an operator; did you mean `&&`?".to_owned(),
            "or" => "`or` is not an operator; did you mean `||`?".to_owned(),
            found => format!("{} stands where {wanted} should", quote(found)),
        };
        CompileError::invalid(self.span.start, message)
    }

    fn node(&self, start: usize, form: Form, operands: Vec<Expr>) -> Parsed {
        let height = operands.iter().map(|operand| operand.height + 1).max().unwrap_or(0);
        if height > MAX_DEPTH {
            Err(too_deep(start))
        } else {
            Ok(Expr { form, operands, span: start..self.end, height })
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth > MAX_DEPTH {
            return Err(too_deep(self.span.start));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn expression(&mut self) -> Parsed {
        self.nested(Self::conditional)
    }

    fn conditional(&mut self) -> Parsed {
        let start = self.span.start;
        let condition = self.disjunction()?;
        if !self.eat("?")? {
            return Ok(condition);
        }
        let then = self.disjunction()?;
        self.expect(":")?;
        let otherwise = self.expression()?;
        self.node(start, Form::Conditional, vec![condition, then, otherwise])
    }

    fn disjunction(&mut self) -> Parsed {
        self.chain("||", Form::Or, |parser| parser.chain("&&", Form::And, |parser| parser.binary(0)))
    }

    fn chain(&mut self, symbol: &str, form: Form, term: fn(&mut Self) -> Parsed) -> Parsed {
        let start = self.span.start;
        let first = term(self)?;
        if self.text() != symbol {
            return Ok(first);
        }
        let mut terms = vec![first];
        while self.eat(symbol)? {
            terms.push(term(self)?);
        }
        self.node(start, form, terms)
    }

    fn binary(&mut self, lowest: u8) -> Parsed {
        let start = self.span.start;
        let mut left = self.unary()?;
        while let Some(&(_, operator, level)) = OPERATORS.iter().find(|it| it.0 == self.text() && it.2 >= lowest) {
            self.advance()?;
            let right = self.binary(level + 1)?;
            left = self.node(start, Form::Binary(operator), vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.span.start;
        let form = match self.text() {
            "!" => Form::Not,
            "-" => Form::Negate,
            _ => return self.primary().and_then(|primary| self.members(start, primary)),
        };
        self.advance()?;
        if let (Form::Negate, Token::Magnitude(magnitude)) = (&form, &self.token) {
            return self.integer(start, -i128::from(*magnitude)).and_then(|number| self.members(start, number));
        }
        let operand = self.nested(Self::unary)?;
        self.node(start, form, vec![operand])
    }

    fn members(&mut self, start: usize, mut base: Expr) -> Parsed {
        while let opener @ ("." | "[") = self.text() {
            self.advance()?;
            let is_optional = self.eat("?")?;
            let mut operands = vec![base];
            let form = if opener == "[" {
                operands.push(self.expression()?);
                self.expect("]")?;
                Form::Index { is_optional }
            } else {
                let (offset, name) = (self.span.start, self.word("a field's name")?.into());
                if !is_optional && self.eat("(")? {
                    self.sequence(")", &mut operands, Self::argument)?;
                    Form::NamedCall { name, offset, is_method: true }
                } else {
                    Form::Select { field: name, is_optional }
                }
            };
            base = self.node(start, form, operands)?;
        }
        if self.text() == "{" && self.source[start..].trim_start_matches('.').starts_with("google.protobuf.") {
            return Err(CompileError::unsupported(start, "willrun cannot build a protocol buffer message"));
        }
        Ok(base)
    }

    fn primary(&mut self) -> Parsed {
        let (start, mut operands) = (self.span.start, Vec::new());
        let form = if let Token::Magnitude(magnitude) = self.token {
            return self.integer(start, magnitude.into());
        } else if let Token::Literal(literal) = self.token.clone() {
            self.advance().map(|()| Form::Literal(literal))?
        } else if self.eat("(")? {
            return self.expression().and_then(|inner| self.expect(")").map(|()| inner));
        } else if self.eat("[")? {
            self.sequence("]", &mut operands, Self::item).map(|()| Form::List)?
        } else if self.eat("{")? {
            self.sequence("}", &mut operands, Self::entry).map(|()| Form::Map)?
        } else {
            self.named(&mut operands)?
        };
        self.node(start, form, operands)
    }

    fn named(&mut self, arguments: &mut Vec<Expr>) -> Parsed<Form> {
        self.eat(".")?;
        let offset = self.span.start;
        Ok(match self.word("a value")? {
            "null" => Form::Literal(Literal::Null),
            word @ ("true" | "false") => Form::Literal(Literal::Bool(word == "true")),
            name if self.eat("(")? => {
                self.sequence(")", arguments, Self::argument)?;
                Form::NamedCall { name: name.into(), offset, is_method: false }
            }
            name => Form::Name(name.into()),
        })
    }

    fn word(&mut self, wanted: &str) -> Parsed<&'s str> {
        let word = self.text();
        if !matches!(self.token, Token::Plain) || !word.starts_with(is_word_character) || word == "in" {
            return Err(self.unexpected(wanted));
        }
        self.advance().map(|()| word)
    }

    fn integer(&mut self, start: usize, value: i128) -> Parsed {
        let value = value.try_into().map_err(|_| CompileError::invalid(start, "this number needs over 64 bits"))?;
        self.advance()?;
        self.node(start, Form::Literal(Literal::Int(value)), Vec::new())
    }

    fn sequence(
        &mut self,
        closer: &str,
        into: &mut Vec<Expr>,
        element: fn(&mut Self, &mut Vec<Expr>) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.eat(closer)? {
            element(self, into)?;
            if !self.eat(",")? {
                return self.expect(closer);
            }
        }
        Ok(())
    }

    fn argument(&mut self, into: &mut Vec<Expr>) -> Parsed<()> {
        self.expression().map(|argument| into.push(argument))
    }

    fn item(&mut self, into: &mut Vec<Expr>) -> Parsed<()> {
        let is_optional = self.eat("?")?;
        self.element(is_optional, into)
    }

    fn entry(&mut self, into: &mut Vec<Expr>) -> Parsed<()> {
        let is_optional = self.eat("?")?;
        self.argument(into)?;
        self.expect(":")?;
        self.element(is_optional, into)
    }

    fn element(&mut self, is_optional: bool, into: &mut Vec<Expr>) -> Parsed<()> {
        let value = self.expression()?;
        into.push(if is_optional { self.node(value.span.start, Form::IfPresent, vec![value])? } else { value });
        Ok(())
    }
}
