/// Reads a duration such as `90s` or `2h` as seconds.
pub fn parse(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let factor = match unit {
        "s" => 1,
        "m" => 60,
        "h" => 60 * 60,
        _ => return None,
    };
    Some(digits.parse::<u64>().ok()? * factor)
}

pub fn longest(texts: Vec<String>) -> (Option<u64>, usize) {
    let most = texts.iter().filter_map(|text| parse(text)).max();
    (most, texts.len())
}
