//! Text as people save it.

/// UTF-8, or UTF-16 with a BOM as Windows shells write it, with LF line breaks.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(unix(&text)),
        _ => Err("it is not UTF-8 text".to_owned()),
    }
}

pub fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_saved_and_other_bytes_are_refused() {
        assert_eq!(decode(b"\xff\xfea\0\r\0\n\0").as_deref(), Ok("a\n"));
        assert_eq!(decode(b"caf\xe9"), Err("it is not UTF-8 text".to_owned()));
    }
}
