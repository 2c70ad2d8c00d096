//! A URL with its values filled in.

use jobgrid_model::template::{self, Piece, Scope, to_text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::{Mask, outcome::shorten};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const SHOWN_CHARS: usize = 300;

#[derive(Clone)]
pub(crate) struct Address {
    /// Without a user and a password, so that no link or redirect inherits them.
    pub url: Url,
    /// `USER:PASSWORD`, if the address had them.
    pub credentials: Option<Vec<u8>>,
    /// For messages. Parsing respells a URL in ways that no mask knows, so secrets are hidden before that.
    pub shown: String,
}

impl Address {
    pub fn new(template: &str, scope: &Scope, mask: &Mask) -> Result<Self, String> {
        let (mut written, mut shown) = (String::new(), String::new());
        let mut value_offsets = Vec::new();
        for piece in template::pieces(template.trim()).map_err(|error| error.to_string())? {
            let (text, is_secret) = match piece {
                Piece::Text(text) => (text.to_owned(), false),
                Piece::Expression(expression) => {
                    let value = to_text(&scope.eval(expression).map_err(|error| error.to_string())?);
                    let is_secret = expression.contains("secrets");
                    if written.is_empty() {
                        (value.trim().to_owned(), is_secret)
                    } else {
                        value_offsets.push(written.len());
                        (if is_host_after(&written, &value) { value } else { encode(&value) }, is_secret)
                    }
                }
            };
            shown.push_str(if is_secret { "***" } else { &text });
            written.push_str(&text);
        }
        let shown = shorten(&without_credentials(&mask.text(&shown)), SHOWN_CHARS);
        if value_offsets.into_iter().any(|offset| is_in_dot_segment(&written, offset)) {
            return Err(format!("a value in {shown} is `.` or `..`, which would lead to another path"));
        }
        let advice = "write it as https://HOST/PATH";
        let mut url =
            Url::parse(&written).map_err(|error| format!("`{shown}` is no web address ({error}); {advice}"))?;
        if !is_web(&url) {
            return Err(format!("`{shown}` is no web address; {advice}"));
        }
        let credentials = (!url.username().is_empty() || url.password().is_some()).then(|| {
            percent_decode_str(&format!("{}:{}", url.username(), url.password().unwrap_or_default())).collect()
        });
        url.set_username("").and(url.set_password(None)).ok();
        url.set_fragment(None);
        Ok(Self { url, credentials, shown })
    }

    /// Where a link or a redirect leads, if that is on the web.
    pub fn follow(from: &Url, link: &str) -> Option<Url> {
        let mut url = from.join(link).ok().filter(is_web)?;
        url.set_username("").and(url.set_password(None)).ok()?;
        url.set_fragment(None);
        Some(url)
    }
}

pub(super) fn encode(value: &str) -> String {
    utf8_percent_encode(value, RESERVED).to_string()
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// A host keeps the colon before its port.
fn is_host_after(before: &str, value: &str) -> bool {
    before.ends_with("://")
        && before.matches('/').count() == 2
        && value.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c))
}

/// No encoding keeps a URL's parser from resolving these.
fn is_in_dot_segment(written: &str, offset: usize) -> bool {
    let path = written.split(['?', '#']).next().unwrap_or_default();
    let start = path.get(..offset).and_then(|before| before.rfind('/'));
    start.is_some_and(|slash| matches!(path[slash + 1..].split('/').next(), Some("." | "..")))
}

fn without_credentials(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.to_owned() };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}
