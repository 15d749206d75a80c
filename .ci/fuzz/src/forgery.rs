//! Datasets without their checksums and compression, which would turn back nearly every mutation.
//!
//! The open form is a header, a block's episode count and seeds, and then its streams, with [`CUT`] between them.

const CUT: &[u8] = b"|CUT|";

fn with_checksum(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat()
}

fn varint(number: usize) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], varint(number >> 7)].concat() }
}

/// The open form of a sound file's first block.
pub fn open(file: &[u8]) -> Vec<u8> {
    let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let block = 48 + 2 * word(32);
    let seeds = &file[block + 32..][..word(block + 20)];
    let header = zstd::decode_all(&file[48..][..word(32)]).unwrap();
    let mut parts = vec![header, [&[word(block + 12) as u8], seeds].concat()];
    let mut body = &file[block + 36 + seeds.len()..][..word(block + 24)];
    while let Some(last) = body.iter().position(|&byte| byte < 0x80) {
        let size = body[..=last].iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let frame;
        (frame, body) = body[last + 1..].split_at(size);
        parts.push(if size == 0 { Vec::new() } else { zstd::decode_all(frame).unwrap() });
    }
    parts.join(CUT)
}

/// The file of an open form.
pub fn seal(mut open: &[u8]) -> Option<Vec<u8>> {
    let mut parts = Vec::new();
    while let Some(at) = open.windows(CUT.len()).position(|window| window == CUT) {
        parts.push(&open[..at]);
        open = &open[at + CUT.len()..];
    }
    parts.push(open);
    let [header, [episodes, seeds @ ..], streams @ ..] = &parts[..] else { return None };
    let mut zstd = zstd::bulk::Compressor::new(1).unwrap();
    let header = zstd.compress(header).unwrap();
    let frames = streams.iter().map(|stream| zstd.compress(stream).unwrap());
    let body = Vec::from_iter(frames.map(|frame| [varint(frame.len()), frame].concat())).concat();
    let counts = [(*episodes).into(), 1, seeds.len() as u32, body.len() as u32, crc32fast::hash(&body)];
    let head =
        with_checksum([b"\x89BLK", &[0; 8][..], &counts.map(u32::to_le_bytes).concat(), seeds].concat());
    let saved = [(48 + 2 * header.len() + head.len() + body.len()) as u64, (*episodes).into()];
    let saved = with_checksum(saved.map(u64::to_le_bytes).concat());
    let entry = [header.len() as u32, crc32fast::hash(&header)].map(u32::to_le_bytes).concat();
    Some([&b"\x89RETORT\n\x01\0\0\0"[..], &saved, &entry, &entry, &header, &header, &head, &body].concat())
}
