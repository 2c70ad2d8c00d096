//! Numbers as programs, spreadsheets and accountants write them.

use super::Seen;
use crate::rows::{Cell, Kind};

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
/// Between thousands, whatever the decimal sign.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// A float holds every whole number of this many digits.
const FLOAT_DIGITS: usize = 15;

/// The digits and the scale of a number such as `-12.50`, of up to 18 digits.
#[inline(always)]
pub(super) fn plain(text: &[u8]) -> Option<(i64, u8)> {
    let (is_negative, bytes) = match text {
        [b'-', rest @ ..] => (true, rest),
        all => (false, all),
    };
    if bytes.len() > 19 || matches!(bytes, [] | [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    let (mut digits, mut scale) = (0_u64, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            b'.' if scale == 0 && at > 0 && at + 1 < bytes.len() => scale = (bytes.len() - at - 1) as u8,
            _ => return None,
        }
    }
    (digits < 10_u64.pow(18)).then(|| (if is_negative { -digits.cast_signed() } else { digits.cast_signed() }, scale))
}

/// As [`plain`], for a field of up to eight bytes without a sign, from the `word` that starts with it. It works on all
/// bytes at once, since the processor can't foresee where a loop over them would end.
#[inline(always)]
pub(super) fn short(word: u64, length: usize) -> Option<(i64, u8)> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let starts_with_zero = (length > 1) & (word as u8 == b'0') & ((word >> 8) as u8 != b'.');
    if !(1..=8).contains(&length) | starts_with_zero | (word as u8 == b'.') {
        return None;
    }
    // Each byte becomes its digit's value, with zeros in front.
    let (mut digits, mut scale) = ((word ^ (ONES * u64::from(b'0'))) << (64 - 8 * length), 0);
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    if others != 0 {
        let (point, before) = (others >> 7, (others >> 7) - 1);
        scale = (others.leading_zeros() / 8) as u8;
        if !others.is_power_of_two() || scale == 0 || digits & (point * 0xff) != point * u64::from(b'.' ^ b'0') {
            return None;
        }
        digits = (digits & before) << 8 | (digits & !(before << 8 | 0xff));
    }
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff).cast_signed(), scale))
}

/// Takes what [`plain`] gives.
#[inline(always)]
pub(super) fn see_plain((digits, scale): (i64, u8)) -> Seen {
    match (digits.unsigned_abs(), scale) {
        (size, 0) => Seen::NUMBER | Seen::LONG.when(size >= 10_u64.pow(FLOAT_DIGITS as u32)),
        (1_000..1_000_000, 3) => Seen::NUMBER | Seen::UNCLEAR_POINT,
        _ => Seen::NUMBER | Seen::FRACTION | Seen::DECIMAL_POINT,
    }
}

pub(super) fn see(text: &str) -> Option<Seen> {
    Some(match (respell(text, false), respell(text, true)) {
        (Some((point, seen)), Some((comma, _))) if point == comma => seen,
        (Some((_, seen)), Some(_)) => {
            seen.without(Seen::FRACTION) | if text.contains('.') { Seen::UNCLEAR_POINT } else { Seen::UNCLEAR_COMMA }
        }
        (Some((_, seen)), None) => seen | Seen::DECIMAL_POINT,
        (None, comma) => comma?.1 | Seen::DECIMAL_COMMA,
    })
}

pub(super) fn see_exact(text: &str) -> Option<Seen> {
    Some(respell(text, false)?.1 | Seen::DECIMAL_POINT.when(text.contains('.')))
}

/// The number in JSON's spelling, or `NaN` or an infinity.
pub(super) fn respell(text: &str, decimal_comma: bool) -> Option<(String, Seen)> {
    if ["NaN", "nan", "Infinity", "infinity", "Inf", "inf"].contains(&text.strip_prefix(['-', '+']).unwrap_or(text)) {
        return Some((text.to_owned(), Seen::NUMBER | Seen::FLOAT));
    }
    if text.starts_with(char::is_alphabetic) {
        return None;
    }
    let narrowed: String;
    let text = if text.is_ascii() {
        text
    } else {
        narrowed = text.chars().map(narrow).collect();
        &narrowed
    };
    let (sign, unsigned, mut seen) = take_signs(text);
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (point, gap) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let (whole, fraction) = mantissa.split_once(point).map_or((mantissa, None), |(whole, rest)| (whole, Some(rest)));
    if !fraction.is_none_or(is_digits) {
        return None;
    }
    let mut number = String::with_capacity(text.len() + 1) + sign;
    match whole.chars().find(|character| !character.is_ascii_digit()) {
        None if whole.is_empty() => number.push(fraction.map(|_| '0')?),
        // Leading zeros make a code, and a plus before many digits a telephone number.
        _ if whole.len() > 1 && whole.starts_with('0') => return None,
        _ if text.starts_with('+') && fraction.is_none() && whole.len() >= 7 => return None,
        None => number.push_str(whole),
        Some(found) if (found == gap || GAPS.contains(&found)) && is_grouped(whole, found) => {
            let is_address = found == '.' && whole.matches('.').count() == 3;
            seen |= Seen::NUMBER_OR_CODE.when(found == ' ' || is_address);
            number.extend(whole.split(found));
        }
        Some(_) => return None,
    }
    if let Some(fraction) = fraction {
        number.extend([".", fraction]);
        seen |= Seen::FRACTION;
    } else if exponent.is_empty() && number.len() - sign.len() > FLOAT_DIGITS {
        seen |= Seen::LONG | Seen::BEYOND_INTEGER.when(number.parse::<i64>().is_err());
    }
    if !exponent.is_empty() {
        number.push_str(exponent);
        number.parse().ok().filter(|float: &f64| float.is_finite())?;
        seen |= Seen::FLOAT;
    }
    Some((number, seen))
}

/// Full-width digits and signs, and the typographic minus.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        '−' | '–' => '-',
        other => other,
    }
}

/// Takes off the sign, and a currency's sign on either side of it.
fn take_signs(text: &str) -> (&'static str, &str, Seen) {
    let mut seen = Seen::NUMBER;
    let text = take_currency(text, &mut seen);
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (sign, unsigned) = match (text.strip_prefix('-'), in_brackets.or(text.strip_suffix('-'))) {
        (Some(unsigned), _) => ("-", unsigned),
        (None, Some(unsigned)) => {
            seen |= Seen::NUMBER_OR_CODE;
            ("-", unsigned)
        }
        (None, None) => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    (sign, take_currency(unsigned, &mut seen), seen)
}

fn take_currency<'a>(text: &'a str, seen: &mut Seen) -> &'a str {
    for (number, sign) in CURRENCIES.into_iter().enumerate() {
        if let Some(rest) = text.strip_prefix(sign).or_else(|| text.strip_suffix(sign)) {
            *seen |= Seen::currency(number);
            return rest.trim();
        }
    }
    text
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped(whole: &str, gap: char) -> bool {
    let fits = |(at, group): (usize, &str)| is_digits(group) && (group.len() == 3 || (at == 0 && group.len() < 3));
    whole.split(gap).enumerate().all(fits)
}

/// Takes what [`respell`] gives.
pub(super) fn cell(number: &str, kind: Kind) -> Option<Cell<'_>> {
    match kind {
        Kind::Integer => number.parse().ok().map(Cell::Integer),
        _ if kind == Kind::Float || number.contains(char::is_alphabetic) => number.parse().ok().map(Cell::Float),
        _ => Some(
            plain(number.as_bytes())
                .map_or(Cell::LongNumber(number), |(digits, scale)| Cell::Decimal { digits, scale }),
        ),
    }
}
