//! Makes lines and words of glyphs, which a PDF file only places on a page.
//!
//! Lines stay in the order in which they are drawn. In nearly all files that is the order of
//! reading, even across columns. Distances are in ems: multiples of the height of the type.

use super::Flaw;

/// Kerning is narrower, and the tightest space in a justified line wider.
const WORD_GAP: f64 = 0.14;
const WIDEST_LETTER_SPACING: f64 = 0.4;
/// A glyph that is raised or lowered by more starts a word, as the mark of a footnote should.
const RAISED: f64 = 0.2;
const NEXT_LINE: f64 = 0.6;
const MOST_TEXT_BYTES: usize = 32 << 20;
const MOST_GLYPHS_IN_LINE: usize = 10_000;

/// An affine map, in the standard's order of terms.
#[derive(Clone, Copy)]
pub(super) struct Matrix(pub [f64; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self::shift(0.0, 0.0)
    }
}

impl Matrix {
    pub fn shift(x: f64, y: f64) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub fn then(self, Self([g, h, i, j, k, l]): Self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let (x, y) = (e * g + f * i + k, e * h + f * j + l);
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            x,
            y,
        ])
    }
}

/// A glyph, measured along its own baseline and across it, so that turned text is no different.
struct Placed {
    text: String,
    direction: (f64, f64),
    start: f64,
    end: f64,
    baseline: f64,
    em: f64,
}

#[derive(Default)]
pub(super) struct Layout {
    text: String,
    line: Vec<Placed>,
    /// On this page.
    glyphs: usize,
    unknown_glyphs: usize,
}

impl Layout {
    /// Adds a glyph. `frame` leads from the units of `width` and `em` to those of the page.
    pub fn add(&mut self, text: Option<String>, Matrix(frame): Matrix, width: f64, em: f64) {
        let [a, b, c, d, x, y] = frame;
        let scale = (a * a + b * b).sqrt();
        let (cos, sin) = (a / scale, b / scale);
        let start = x * cos + y * sin;
        self.glyphs += 1;
        self.unknown_glyphs += usize::from(text.is_none());
        let glyph = Placed {
            text: text.unwrap_or_else(|| " ".to_owned()),
            direction: (cos, sin),
            start,
            end: start + width * scale,
            baseline: y * cos - x * sin,
            em: em * (c * c + d * d).sqrt(),
        };
        let goes_on = self.line.last().is_some_and(|last| {
            last.direction.0 * cos + last.direction.1 * sin > 0.99
                && glyph.step_from(last) < NEXT_LINE
        });
        if !goes_on || self.line.len() == MOST_GLYPHS_IN_LINE {
            self.end_line();
        }
        self.line.push(glyph);
    }

    pub fn check_size(&self) -> Result<(), Flaw> {
        (self.text.len() <= MOST_TEXT_BYTES)
            .then_some(())
            .ok_or(Flaw::Enormous)
    }

    /// Whether the page's letters are known. A few symbols may not be.
    pub fn end_page(&mut self) -> bool {
        self.end_line();
        4 * std::mem::take(&mut self.unknown_glyphs) <= std::mem::take(&mut self.glyphs)
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn into_text(self) -> String {
        self.text
    }

    fn end_line(&mut self) {
        let has_right_to_left = self.line.iter().any(|own| is_right_to_left(&own.text));
        if has_right_to_left {
            self.line.sort_by(|a, b| a.start.total_cmp(&b.start));
        }
        let widest = WORD_GAP + letter_spacing(&self.line);
        let mut pieces = Vec::from_iter(self.line.first().map(|first| first.text.as_str()));
        for [last, next] in self.line.array_windows() {
            if !(-1.0..=widest).contains(&next.gap_from(last)) || next.step_from(last) > RAISED {
                pieces.push(" ");
            }
            pieces.push(&next.text);
        }
        if has_right_to_left {
            put_in_reading_order(&mut pieces);
        }
        if self.text.len() <= MOST_TEXT_BYTES {
            self.text.extend(pieces.into_iter().chain(["\n"]));
        }
        self.line.clear();
    }
}

impl Placed {
    fn gap_from(&self, last: &Self) -> f64 {
        (self.start - last.end) / self.em.max(last.em)
    }

    fn step_from(&self, last: &Self) -> f64 {
        (self.baseline - last.baseline).abs() / self.em.max(last.em)
    }
}

/// The gap between the letters of a line that is spaced out, as headings often are.
fn letter_spacing(line: &[Placed]) -> f64 {
    let is_letter = |glyph: &Placed| glyph.text.starts_with(char::is_alphabetic);
    let pairs = (line.array_windows()).filter(|[last, next]| is_letter(last) && is_letter(next));
    let mut gaps = Vec::from_iter(pairs.map(|[last, next]| next.gap_from(last)));
    gaps.sort_by(f64::total_cmp);
    match gaps.get(gaps.len() / 2) {
        Some(&gap) if gaps.len() > 3 && (0.0..WIDEST_LETTER_SPACING).contains(&gap) => gap,
        _ => 0.0,
    }
}

/// Hebrew and Arabic letters, and their presentation forms.
fn is_right_to_left(text: &str) -> bool {
    text.starts_with(|c: char| {
        matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
            && c.is_alphabetic()
    })
}

/// Takes a line as it is seen from left to right.
fn put_in_reading_order(pieces: &mut [&str]) {
    let is_left_to_right =
        |piece: &str| piece.starts_with(char::is_alphanumeric) && !is_right_to_left(piece);
    let count = |is: &dyn Fn(&str) -> bool| pieces.iter().filter(|piece| is(piece)).count();
    if count(&is_right_to_left) > count(&is_left_to_right) {
        pieces.reverse();
        turn_runs(pieces, is_left_to_right, is_right_to_left);
    } else {
        turn_runs(pieces, is_right_to_left, is_left_to_right);
    }
}

fn turn_runs(pieces: &mut [&str], is_in: impl Fn(&str) -> bool, ends: impl Fn(&str) -> bool) {
    for run in pieces.split_mut(|piece| ends(piece)) {
        let first = run.iter().position(|piece| is_in(piece));
        if let Some((first, last)) = first.zip(run.iter().rposition(|piece| is_in(piece))) {
            run[first..=last].reverse();
        }
    }
}
