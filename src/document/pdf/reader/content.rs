//! Follows the operators that draw a page, as far as they place text (ISO 32000-1, 8.10 and 9.4).

use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;
use lopdf::{Dictionary, Document, Object, ObjectId, StringFormat, decode_text_string};

use super::Flaw;
use super::budget::{Budget, FONT, ITEM};
use super::font::Font;
use super::layout::{Layout, Matrix};
use super::streams::{content_of, entry, numbers};
use super::tokens::{Operand, Tokens};

/// How deeply forms may nest, and how many of a page's ancestors are searched for resources.
const MOST_DEPTH: usize = 32;
const MOST_SAVED_STATES: usize = 1024;

/// The part of the graphics state that bears on text.
#[derive(Clone, Default)]
struct State {
    to_page: Matrix,
    font: Option<Rc<Font>>,
    size: f64,
    character_spacing: f64,
    word_spacing: f64,
    /// The horizontal scaling, less 1.
    stretch: f64,
    leading: f64,
    rise: f64,
    position: Matrix,
    line_start: Matrix,
}

pub(super) struct Reader<'a> {
    pub layout: Layout,
    document: &'a Document,
    budget: &'a Budget,
    /// The fonts read so far, by their dictionary's address, since not all have an object number.
    fonts: HashMap<*const Dictionary, Rc<Font>>,
    /// The `/ActualText` that replaces the glyphs being drawn. It all goes to the first glyph.
    actual_text: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, budget: &'a Budget) -> Self {
        Self {
            layout: Layout::default(),
            document,
            budget,
            fonts: HashMap::default(),
            actual_text: None,
        }
    }

    /// What was read before a flaw stays in the layout.
    pub fn read_page(&mut self, page: ObjectId) -> Result<(), Flaw> {
        let document = self.document;
        let page = document.get_dictionary(page).or(Err(Flaw::Broken))?;
        let parent = |node: &&'a Dictionary| entry(node, "Parent", document).as_dict().ok();
        let line = std::iter::successors(Some(page), parent).take(MOST_DEPTH);
        let mut resources = line.map(|node| entry(node, "Resources", document));
        let resources = resources.find(|own| !own.is_null());

        let streams = match entry(page, "Contents", document) {
            Object::Array(streams) => &streams[..],
            _ => page
                .get(b"Contents")
                .map(std::slice::from_ref)
                .unwrap_or(&[]),
        };
        let mut content = Vec::new();
        for stream in streams {
            let (_, stream) = document.dereference(stream).or(Err(Flaw::Broken))?;
            content.extend(content_of(stream, self.budget)?.into_iter().chain([b'\n']));
        }
        self.actual_text = None;
        let resources = resources.unwrap_or(&Object::Null);
        self.draw(&content, resources, State::default(), 0)
    }

    fn draw(
        &mut self,
        content: &[u8],
        resources: &'a Object,
        mut state: State,
        depth: usize,
    ) -> Result<(), Flaw> {
        let (mut tokens, mut operands, mut saved) = (Tokens(content), Vec::new(), Vec::new());
        while let Some(operator) = tokens.operator(&mut operands) {
            match (operator, &operands[..]) {
                (b"q", _) if saved.len() < MOST_SAVED_STATES => saved.push(state.clone()),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"Tf", [Operand::Name(name), Operand::Number(size)]) => {
                    (state.font, state.size) = (self.font(resources, name)?, *size);
                }
                (b"Tj" | b"TJ", shown) => self.show(shown, &mut state)?,
                (b"'" | b"\"", [spacings @ .., shown]) => {
                    if let [Operand::Number(word), Operand::Number(character)] = spacings {
                        (state.word_spacing, state.character_spacing) = (*word, *character);
                    }
                    state.start_line(0.0, -state.leading);
                    self.show(std::slice::from_ref(shown), &mut state)?;
                }
                (b"Do", [Operand::Name(name)]) => self.draw_form(name, resources, &state, depth)?,
                (b"BDC", properties) => {
                    self.actual_text = actual_text(properties).or(self.actual_text.take());
                }
                (b"EMC", _) => self.actual_text = None,
                _ => state.apply(operator, &operands),
            }
        }
        Ok(())
    }

    fn draw_form(
        &mut self,
        name: &[u8],
        resources: &'a Object,
        state: &State,
        depth: usize,
    ) -> Result<(), Flaw> {
        let document = self.document;
        let object = self.resource(resources, "XObject", name);
        let Some((object, form)) = object.and_then(|own| Some((own, &own.as_stream().ok()?.dict)))
        else {
            return Ok(());
        };
        if entry(form, "Subtype", document).as_name().ok() != Some(b"Form") {
            return Ok(());
        } else if depth == MOST_DEPTH {
            return Err(Flaw::Broken);
        }
        let mut state = state.clone();
        if let Ok(matrix) =
            numbers(entry(form, "Matrix", document), document, self.budget).try_into()
        {
            state.to_page = Matrix(matrix).then(state.to_page);
        }
        let own = Some(entry(form, "Resources", document)).filter(|own| !own.is_null());
        let content = content_of(object, self.budget)?;
        self.draw(&content, own.unwrap_or(resources), state, depth + 1)
    }

    fn resource(&self, resources: &'a Object, kind: &str, name: &[u8]) -> Option<&'a Object> {
        let named = entry(resources.as_dict().ok()?, kind, self.document);
        named.as_dict().ok()?.get_deref(name, self.document).ok()
    }

    fn font(&mut self, resources: &'a Object, name: &[u8]) -> Result<Option<Rc<Font>>, Flaw> {
        let Some(Object::Dictionary(font)) = self.resource(resources, "Font", name) else {
            return Ok(None);
        };
        let font = match self.fonts.entry(font) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let font = Font::read(font, self.document, self.budget);
                self.budget.spend(FONT)?;
                new.insert(Rc::new(font))
            }
        };
        Ok(Some(Rc::clone(font)))
    }

    /// Draws strings. A number between them is a distance, in thousandths of the font's size.
    fn show(&mut self, operands: &[Operand], state: &mut State) -> Result<(), Flaw> {
        let font = state.font.clone().ok_or(Flaw::Broken)?;
        for operand in operands {
            if let Operand::String(string) = operand {
                self.budget.spend(string.len() * ITEM)?;
            }
            match operand {
                Operand::Number(distance) => state.advance(-distance / 1e3 * state.size),
                Operand::String(string) => font.glyphs(string, |glyph| {
                    let actual = self.actual_text.as_mut().map(std::mem::take);
                    (self.layout).add(actual.or(glyph.text), state.frame(), glyph.width, font.em);
                    let word_spacing = f64::from(glyph.takes_word_spacing) * state.word_spacing;
                    state
                        .advance(glyph.width * state.size + state.character_spacing + word_spacing);
                }),
                _ => {}
            }
        }
        self.layout.check_size()
    }
}

impl State {
    fn apply(&mut self, operator: &[u8], operands: &[Operand]) {
        use Operand::Number as N;

        match (operator, operands) {
            (b"cm", &[N(a), N(b), N(c), N(d), N(e), N(f)]) => {
                self.to_page = Matrix([a, b, c, d, e, f]).then(self.to_page);
            }
            (b"Tm", &[N(a), N(b), N(c), N(d), N(e), N(f)]) => {
                [self.position, self.line_start] = [Matrix([a, b, c, d, e, f]); 2];
            }
            (b"BT", _) => [self.position, self.line_start] = Default::default(),
            (b"Td", &[N(x), N(y)]) => self.start_line(x, y),
            (b"TD", &[N(x), N(y)]) => {
                self.leading = -y;
                self.start_line(x, y);
            }
            (b"T*", _) => self.start_line(0.0, -self.leading),
            (b"TL", &[N(leading)]) => self.leading = leading,
            (b"Tc", &[N(spacing)]) => self.character_spacing = spacing,
            (b"Tw", &[N(spacing)]) => self.word_spacing = spacing,
            (b"Tz", &[N(percent)]) => self.stretch = percent / 100.0 - 1.0,
            (b"Ts", &[N(rise)]) => self.rise = rise,
            _ => {}
        }
    }

    fn start_line(&mut self, x: f64, y: f64) {
        self.line_start = Matrix::shift(x, y).then(self.line_start);
        self.position = self.line_start;
    }

    fn advance(&mut self, distance: f64) {
        self.position = Matrix::shift(distance * (1.0 + self.stretch), 0.0).then(self.position);
    }

    /// From the next glyph's own units to the page's.
    fn frame(&self) -> Matrix {
        let width = self.size * (1.0 + self.stretch);
        let scaled = Matrix([width, 0.0, 0.0, self.size, 0.0, self.rise]);
        scaled.then(self.position).then(self.to_page)
    }
}

fn actual_text(properties: &[Operand]) -> Option<String> {
    properties.array_windows().find_map(|pair| match pair {
        [Operand::Name(key), Operand::String(text)] if **key == *b"ActualText" => {
            decode_text_string(&Object::String(text.clone(), StringFormat::Literal)).ok()
        }
        _ => None,
    })
}
