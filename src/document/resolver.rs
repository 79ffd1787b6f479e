//! Resolves the references of many documents. Neighbouring pages share most of theirs, so the
//! answers for one directory are remembered.

use foldhash::HashMap;
use url::Url;

use super::Outline;

/// `T` is what is kept of a URL.
#[derive(Default)]
pub(crate) struct Resolver<T> {
    directory: String,
    known: HashMap<Box<str>, Option<T>>,
}

impl<T: Clone> Resolver<T> {
    /// Gives a function that is [`Outline::resolve`] for the document at `own`, and then `keep`.
    pub fn within(
        &mut self,
        outline: &Outline,
        own: &Url,
        keep: impl Fn(&Url) -> T,
    ) -> impl FnMut(&str) -> Option<T> {
        let base = outline.base_url(own);
        let path = &base[..url::Position::AfterPath];
        let directory = &path[..path.rfind('/').unwrap_or(0)];
        if directory != self.directory {
            directory.clone_into(&mut self.directory);
            self.known.clear();
        }
        move |text| {
            if let Some(known) = self.known.get(text) {
                return known.clone();
            }
            let kept = outline.resolve(&base, text).as_ref().map(&keep);
            if depends_only_on_directory(text) {
                self.known.insert(text.into(), kept.clone());
            }
            kept
        }
    }
}

/// A reference with no path takes the base's file name, and a query takes the page's encoding.
fn depends_only_on_directory(reference: &str) -> bool {
    let path = reference.split('?').next().unwrap_or_default();
    reference.is_ascii() && !path.is_empty() && !path.ends_with(':')
}
