//! Parses CSS with a browser's tokenizer, so that strings and comments are never taken for links.

use std::ops::Range;

use cssparser::{Delimiter, ParseError, Parser, Token};

use super::charset::Decoded;
use super::findings::Findings;
use super::{Change, SetKind, SetPart, Snippet, Usage};

pub(super) fn parse_sheet(source: &Decoded<'_>, found: &mut Findings) {
    if source.relies_on_header {
        found.insert(0, Snippet::CssCharset);
    }
    parse_inline(&source.text, found);
}

pub(super) fn parse_inline(source: &str, found: &mut Findings) {
    if memchr::memchr2(b'(', b'@', source.as_bytes()).is_none() {
        return;
    }
    let mut walk = Walk {
        source,
        found,
        is_special: false,
        last_reference: None,
    };
    walk.block(&mut Parser::new(source), false);
}

struct Walk<'a> {
    source: &'a str,
    found: &'a mut Findings,
    /// The property being read needs the runtime's help with URLs: a mask may not come from a
    /// file, and a variable's URL is relative to whichever sheet uses it.
    is_special: bool,
    last_reference: Option<u32>,
}

impl Walk<'_> {
    fn block(&mut self, parser: &mut Parser<'_>, strings_are_urls: bool) {
        let (mut follows_import, mut in_namespace) = (false, false);
        loop {
            parser.skip_whitespace();
            let start = parser.position().byte_index();
            let Ok(token) = parser.next().cloned() else {
                return;
            };
            let spelled = &self.source[start..parser.position().byte_index()];
            let is_imported = std::mem::take(&mut follows_import);
            let (mut holds_urls, mut is_image_set) = (false, false);
            match &token {
                Token::Semicolon | Token::CurlyBracketBlock => {
                    (in_namespace, self.is_special) = (false, false);
                }
                Token::Ident(name)
                    if self.source[start + spelled.len()..]
                        .trim_start()
                        .starts_with(':') =>
                {
                    self.is_special = ["--", "mask", "-webkit-mask"]
                        .iter()
                        .any(|it| name.starts_with(it));
                }
                _ if in_namespace => continue,
                Token::AtKeyword(name) => {
                    follows_import = name.eq_ignore_ascii_case("import");
                    in_namespace = name.eq_ignore_ascii_case("namespace");
                }
                Token::UnquotedUrl(url) => {
                    let open = spelled.find('(').map_or(0, |at| at + 1);
                    let close = spelled.strip_suffix(')').unwrap_or(spelled).len();
                    self.link(url, start + open..start + close);
                }
                Token::QuotedString(url) if strings_are_urls || is_imported => {
                    let (quote, rest) = spelled.split_at(1);
                    let length = rest.strip_suffix(quote).unwrap_or(rest).len();
                    self.link(url, start + 1..start + 1 + length);
                }
                Token::Function(name) => {
                    let is_any =
                        |known: [&str; 2]| known.iter().any(|it| name.eq_ignore_ascii_case(it));
                    holds_urls = is_any(["url", "src"]);
                    is_image_set = is_any(["image-set", "-webkit-image-set"]);
                }
                _ => {}
            }
            if opens_block(&token) {
                let walked = parser.parse_nested_block(|parser| {
                    if is_image_set {
                        self.image_set(parser);
                    } else {
                        self.block(parser, holds_urls);
                    }
                    Ok::<_, ParseError<()>>(())
                });
                if walked.is_err() {
                    self.found
                        .note("CSS nested too deeply to look for links in");
                }
            }
        }
    }

    fn image_set(&mut self, parser: &mut Parser<'_>) {
        let set = (self.found).begin_set(SetKind::Own { has_widths: false }, None);
        for number in 1.. {
            let (start, pending) = (
                parser.position().byte_index(),
                self.found.begin_candidate(set),
            );
            self.last_reference = None;
            let _ = parser.parse_until_before(Delimiter::Comma, |parser| {
                self.block(parser, true);
                Ok::<_, ParseError<()>>(())
            });
            let end = parser.position().byte_index();
            self.found
                .end_candidate(pending, start..end, self.last_reference);
            if parser.next().is_err() {
                return;
            }
            let part = SetPart::Comma(number);
            (self.found).change(
                end..parser.position().byte_index(),
                Change::Offer { set, part },
            );
        }
    }

    fn link(&mut self, url: &str, range: Range<usize>) {
        let spelled = &self.source[range.clone()];
        let reference = if spelled.contains('\\') {
            let address = url.split('#').next().unwrap_or_default().trim();
            let before_fragment = spelled.split_once('#').map(|(before, _)| before);
            let length =
                before_fragment.map_or(spelled.len(), |it| it.trim_end_matches('\\').len());
            let replaced = range.start..range.start + length;
            (self.found).spelled_link(address, replaced, range.end, Usage::Resource)
        } else {
            self.found.link(self.source, range, Usage::Resource)
        };
        self.last_reference = reference;
        self.found.needs_replay |= self.is_special && reference.is_some();
    }
}

fn opens_block(token: &Token<'_>) -> bool {
    matches!(
        token,
        Token::Function(_)
            | Token::ParenthesisBlock
            | Token::SquareBracketBlock
            | Token::CurlyBracketBlock
    )
}
