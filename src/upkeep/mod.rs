//! Looking after an archive between imports: its settings, and what needs attention.

mod settings;
mod status;

pub use settings::{Setting, SettingChange};
pub use status::SiteStatus;
