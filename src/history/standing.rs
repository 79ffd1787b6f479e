//! What is known of a URL at a date, as codes.
//!
//! [`Standing::of`] alone works it out. The viewer's shards store it as it serialises, and
//! `sim.d.ts` describes that shape to the scripts. A new [`Reason`] needs the message
//! `reason.<code>`, and a new [`Caveat`] needs `caveat.<code>`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::format::{Action, Deletion, Doubt, Entry, Sign, State, Suspicion, Time, is_default};
use crate::language::Language;

/// The default is a whole file that the crawl of the date confirmed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// Why the URL has no file.
    #[serde(skip_serializing_if = "is_default")]
    pub absence: Option<Reason>,
    /// It used to lead to a file or a redirect, and now leads nowhere.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: bool,
    /// Why the crawl of the date did not confirm the file or redirect.
    #[serde(skip_serializing_if = "is_default")]
    pub doubt: Option<Reason>,
    #[serde(skip_serializing_if = "is_default")]
    pub caveats: Vec<Caveat>,
}

/// What a crawl got in place of a URL's file. The fields fill its messages' placeholders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub(crate) enum Reason {
    NotReached,
    NoAnswer,
    Answered {
        status: u16,
    },
    CutOff,
    OriginalMissing,
    Altered,
    Challenged,
    Excluded,
    /// These two are said of a URL that has no entry.
    Removed,
    Redacted,
    /// These are what a suspect crawl got.
    SuspectChallenge,
    SuspectSamePage,
    SuspectFailing,
    SuspectRedirected,
    SuspectCollapse,
    SuspectDistrusted,
    NotWhole,
    Unlinked,
    Absent,
    Redirected {
        to: Arc<str>,
    },
}

/// A way in which a stored file is not quite what the site served.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Caveat {
    IgnoredText,
    CutOff,
    Altered,
    Redacted,
}

impl Standing {
    /// The standing of a URL at any date on which `entry` is its latest change-log line.
    pub fn of(entry: &Entry) -> Self {
        let absence = match (&entry.state, entry.answer.status) {
            (State::File(_), _) => None,
            (State::Redirect(to), _) => Some(Reason::Redirected { to: to.clone() }),
            (State::Deleted(Deletion::Unlinked), _) => Some(Reason::Unlinked),
            (State::Deleted(Deletion::Absent), _) => Some(Reason::Absent),
            (_, 0) => Some(Reason::NoAnswer),
            (_, 200..300) => Some(Reason::NotWhole),
            (_, status) => Some(Reason::Answered { status }),
        };
        let doubt = entry.unconfirmed.map(|doubt| match doubt {
            Doubt::NotReached => Reason::NotReached,
            Doubt::NoAnswer => Reason::NoAnswer,
            Doubt::Answered(status) => Reason::Answered { status },
            Doubt::Altered => Reason::Altered,
            Doubt::CutOff => Reason::CutOff,
            Doubt::OriginalMissing => Reason::OriginalMissing,
            Doubt::Challenged => Reason::Challenged,
            Doubt::Excluded => Reason::Excluded,
            Doubt::Suspect(sign) => Reason::suspect(sign),
        });
        // What was never believed has no copy to doubt.
        let (absence, doubt) = match entry.state {
            State::Error => (doubt.or(absence), None),
            _ => (absence, doubt),
        };
        let mut caveats = Vec::new();
        if let Some(file) = entry.file() {
            caveats.extend(file.made_from.as_ref().map(|_| Caveat::IgnoredText));
            caveats.extend(entry.answer.cut_off.then_some(Caveat::CutOff));
            caveats.extend(entry.answer.fetched_size().map(|_| Caveat::Altered));
            caveats.extend(entry.answer.redacted.then_some(Caveat::Redacted));
        }
        let gone = matches!(entry.state, State::Deleted(_));
        Self {
            absence,
            gone,
            doubt,
            caveats,
        }
    }

    /// The URL that it redirects to.
    pub fn redirect(&self) -> Option<&str> {
        match &self.absence {
            Some(Reason::Redirected { to }) => Some(to),
            _ => None,
        }
    }

    /// A sentence that says why the crawl did not confirm it.
    pub fn doubt_note(&self, language: Language) -> Option<String> {
        let finding = self.doubt.as_ref()?.finding_in(language);
        Some(language.say("note.unconfirmed", &json!({ "finding": finding })))
    }
}

/// A sentence on what an amendment did.
pub(crate) fn worded_amendment(language: Language, action: &Action) -> String {
    let list = |times: Vec<Time>| match times[..] {
        [first, _, _, .., last] => format!("{first} … {last}"),
        _ => Vec::from_iter(times.iter().map(Time::to_string)).join(", "),
    };
    let (key, dates, date) = match action {
        Action::Drop { crawls } => (
            "amended.drop",
            list(crawls.iter().map(|own| own.id.time()).collect()),
            None,
        ),
        Action::Restore { ids } => (
            "amended.restore",
            list(ids.iter().map(|id| id.time()).collect()),
            None,
        ),
        Action::Redate { id, date } => ("amended.redate", id.time().to_string(), Some(date)),
        Action::Trust { id } => ("amended.trust", id.time().to_string(), None),
        Action::Distrust { id } => ("amended.distrust", id.time().to_string(), None),
        Action::Insert { dates } => ("amended.insert", list(dates.clone()), None),
        Action::Remove(_) => ("amended.remove", String::new(), None),
        Action::Redact(_) => ("amended.redact", String::new(), None),
        Action::Rejudge => ("amended.rejudge", String::new(), None),
    };
    language.say(key, &json!({ "dates": dates, "date": date }))
}

/// A sentence on why a crawl is suspect, with an example of what it got.
pub(crate) fn worded_suspicion(language: Language, suspicion: &Suspicion) -> String {
    let mut values = json!(suspicion);
    values["reason"] = Reason::suspect(suspicion.sign).phrase_in(language).into();
    let key = match (suspicion.sign, suspicion.status, &*suspicion.shown) {
        (Sign::Distrusted, ..) => return Reason::SuspectDistrusted.phrase_in(language),
        (_, 0, _) => "suspect.no-answer",
        (_, 300..400, _) => "suspect.redirect",
        (.., "") => "suspect.status",
        _ => "suspect.title",
    };
    language.say(key, &values)
}

impl Reason {
    pub fn suspect(sign: Sign) -> Self {
        match sign {
            Sign::Challenge => Self::SuspectChallenge,
            Sign::SamePage => Self::SuspectSamePage,
            Sign::Failing => Self::SuspectFailing,
            Sign::Redirected => Self::SuspectRedirected,
            Sign::Collapse => Self::SuspectCollapse,
            Sign::Distrusted => Self::SuspectDistrusted,
        }
    }

    /// A phrase that stands alone, such as "answered 404".
    pub fn phrase(&self) -> String {
        self.phrase_in(Language::ENGLISH)
    }

    pub fn phrase_in(&self, language: Language) -> String {
        self.worded(language, "reason").unwrap_or_default()
    }

    /// A clause for use in a sentence, such as "it answered 404". The phrase serves if it has none.
    pub fn finding(&self) -> String {
        self.finding_in(Language::ENGLISH)
    }

    pub fn finding_in(&self, language: Language) -> String {
        (self.worded(language, "finding")).unwrap_or_else(|| self.phrase_in(language))
    }

    fn worded(&self, language: Language, form: &str) -> Option<String> {
        let fields = json!(self);
        let key = format!("{form}.{}", fields["code"].as_str()?);
        (language.messages().contains_key(&key)).then(|| language.say(&key, &fields))
    }
}
