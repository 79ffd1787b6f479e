//! Decides which images of a responsive picture a browser is offered: only those that are held.

use super::Target;
use crate::document::{ImageSet, Outline, SetKind, SetPart};

/// How well a candidate is held.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holding {
    Lacking,
    /// Its descriptor would misstate the file, so it is the last resort.
    Resized,
    Held,
}

/// What becomes of a part of a set.
pub(super) enum Edit {
    Remove,
    /// The attribute gets a name that browsers do not know.
    Withhold,
    /// It leads to the target of this reference.
    Borrow(u32),
}

#[derive(Default)]
struct Offer {
    is_withheld: bool,
    borrowed: Option<u32>,
    is_dropped: Vec<bool>,
    first_kept: usize,
}

#[derive(Default)]
pub(super) struct Offers<'a> {
    /// By set.
    offers: Vec<Offer>,
    /// Each URL that is no longer offered, and one that is.
    pub stand_ins: Vec<(&'a str, &'a str)>,
}

impl<'a> Offers<'a> {
    pub fn of(outline: &Outline, targets: &[Target<'a>]) -> Self {
        let mut offers = Self::default();
        for picture in outline.image_sets.chunk_by(|a, b| a.picture == b.picture) {
            offers.add_picture(picture, targets);
        }
        offers
    }

    fn add_picture(&mut self, sets: &[ImageSet], targets: &[Target<'a>]) {
        let holding = |reference: u32| match targets.get(reference as usize) {
            Some(Target::File {
                stands_for: Some(it),
                ..
            }) if it.is_resized => Holding::Resized,
            Some(Target::File { .. }) => Holding::Held,
            _ => Holding::Lacking,
        };
        let best_of = |is_meant: &dyn Fn(&ImageSet) -> bool, sets: &[ImageSet]| {
            let references = (sets.iter().filter(|set| is_meant(set)))
                .flat_map(|set| set.candidates.iter().flatten().copied());
            (references.filter(|&it| holding(it) > Holding::Lacking)).max_by_key(|&it| holding(it))
        };
        let in_image = best_of(&|set| set.kind != SetKind::Source, sets);
        let best = in_image.or_else(|| best_of(&|_| true, sets));
        let has_src = sets.iter().any(|set| set.kind == SetKind::Src);
        let ignores_src = (sets.iter()).any(|set| set.kind == SetKind::Own { has_widths: true });

        for set in sets {
            let own = best_of(&|_| true, std::slice::from_ref(set));
            let is_worse = own.map(holding) < in_image.map(holding);
            let mut offer = Offer::default();
            match set.kind {
                // A `data:` URL shows, or is a placeholder that a script replaces.
                _ if best.is_none() || (own.is_none() && set.candidates.contains(&None)) => {}
                SetKind::Source => offer.is_withheld = own.is_none(),
                SetKind::Own { .. } => offer.is_withheld = is_worse || (own.is_none() && has_src),
                SetKind::Src if in_image.is_none() => offer.borrowed = best,
                SetKind::Src => offer.is_withheld = is_worse && !ignores_src,
            }
            let is_replaced = offer.is_withheld || offer.borrowed.is_some();
            let given = if is_replaced { best } else { own };
            for &candidate in &set.candidates {
                let is_lesser = candidate
                    .zip(own)
                    .is_some_and(|(it, own)| holding(it) < holding(own));
                offer.is_dropped.push(is_lesser && !is_replaced);
                if is_lesser || is_replaced {
                    let target = |reference: Option<u32>| targets.get(reference? as usize);
                    let asked = target(candidate).and_then(Target::lacking_url);
                    self.stand_ins
                        .extend(asked.zip(target(given).and_then(Target::given_url)));
                }
            }
            offer.first_kept = offer.is_dropped.iter().take_while(|it| **it).count();
            self.offers.push(offer);
        }
    }

    pub fn edit(&self, set: u32, part: SetPart) -> Option<Edit> {
        let offer = self.offers.get(set as usize)?;
        let is_dropped = |number: u32| offer.is_dropped.get(number as usize) == Some(&true);
        match part {
            SetPart::Attribute => offer.is_withheld.then_some(Edit::Withhold),
            SetPart::Candidate(number) if is_dropped(number) => Some(Edit::Remove),
            SetPart::Candidate(_) => offer.borrowed.map(Edit::Borrow),
            SetPart::Comma(next) => {
                (is_dropped(next) || next as usize == offer.first_kept).then_some(Edit::Remove)
            }
        }
    }
}
