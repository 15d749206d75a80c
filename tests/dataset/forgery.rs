//! Files whose checksums are right and whose contents are not.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_rl::{Dataset, Episode, Error};
use serde_json::{Value, json};

use crate::support::*;

fn with_checksum(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat()
}

fn varint(number: u64) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], varint(number >> 7)].concat() }
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).unwrap()
}

/// A zstd frame that holds nothing, and claims a terabyte.
fn boastful_frame() -> Vec<u8> {
    [&[0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0][..], &(1u64 << 40).to_le_bytes(), &[1, 0, 0]].concat()
}

/// A file with this header frame and, if there are frames for it, a block of one episode.
fn forge(header: &[u8], frames: &[Vec<u8>]) -> Vec<u8> {
    let body: Vec<u8> =
        frames.iter().flat_map(|frame| [varint(frame.len() as u64), frame.clone()].concat()).collect();
    let counts = [1, 1, 2, body.len() as u32, crc32fast::hash(&body)].map(u32::to_le_bytes).concat();
    let head = with_checksum([b"\x89BLK", &[0; 8][..], &counts, &[3, 9]].concat());
    let block = if frames.is_empty() { Vec::new() } else { [head, body].concat() };
    let saved =
        [48 + 2 * header.len() + block.len(), frames.len().min(1)].map(|count| (count as u64).to_le_bytes());
    let entry = [header.len() as u32, crc32fast::hash(header)].map(u32::to_le_bytes).concat();
    [&b"\x89RETORT\n\x01\0\0\0"[..], &with_checksum(saved.concat()), &entry, &entry, header, header, &block]
        .concat()
}

/// The header frame and the streams of a real file that holds this episode, of seed 9.
fn dissect(folder: &Folder, episode: &Episode) -> (Vec<u8>, Vec<Vec<u8>>) {
    let file = bytes(write(&folder.path("real"), &mixed_header(), std::slice::from_ref(episode)).path());
    let length = u32::from_le_bytes(file[32..36].try_into().unwrap()) as usize;
    let (mut body, mut streams) = (&file[48 + 2 * length + 38..], Vec::new());
    while let Some(last) = body.iter().position(|&byte| byte < 0x80) {
        let size = body[..=last].iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let frame;
        (frame, body) = body[last + 1..].split_at(size);
        streams.push(if size == 0 { Vec::new() } else { zstd::decode_all(frame).unwrap() });
    }
    (file[48..48 + length].to_vec(), streams)
}

#[test]
fn a_newer_version_is_refused() {
    let mut file = bytes(sample("doorkey.retort"));
    file[8] = 2;
    assert_refused(
        Dataset::salvage(Folder::new().with_bytes("d", &file)),
        "version 2, and this release reads up to 1",
    );
}

#[test]
fn a_header_that_claims_absurd_sizes_is_refused() {
    let folder = Folder::new();
    let open = |file: Vec<u8>| Dataset::open(folder.with_bytes("d", &file));
    let edited = |pointer: &str, value: Value| {
        let mut header = json!(mixed_header());
        *header.pointer_mut(pointer).unwrap() = value;
        open(forge(&compress(header.to_string().as_bytes()), &[]))
    };
    assert_eq!(edited("/oracle", json!("forger")).unwrap().header().oracle, "forger");
    assert_refused(edited("/spaces/fields/3/space/box/shape", json!([u64::MAX, u64::MAX])), "past 16 MiB");
    assert_refused(edited("/spaces/fields/0/space/view/size", json!(u64::MAX)), "odd size from 3 to 31");
    assert_refused(edited("/spaces/fields/6/space/discrete", json!([])), "has no values");
    assert_refused(edited("/spaces/actions", json!([])), "no actions");
    assert_refused(edited("/spaces/is_dict", json!(false)), "must have one field");
    assert_refused(open(forge(&boastful_frame(), &[])), "at most 16 MiB");

    let mut file = bytes(sample("doorkey.retort"));
    file[32..48].fill(0xff);
    assert_refused(open(file), "it claims 4294967295 bytes");
}

#[test]
fn a_block_that_claims_absurd_sizes_is_refused() {
    let folder = Folder::new();
    let (header, streams) = dissect(&folder, &mixed_episode(9, 20));
    for first in [
        boastful_frame(),
        compress(&[varint(1 << 40), vec![0]].concat()),
        compress(&[varint(1 << 21), vec![0]].concat()),
    ] {
        let frames =
            Vec::from_iter([first].into_iter().chain(streams[1..].iter().map(|stream| compress(stream))));
        let dataset = Dataset::open(folder.with_bytes("d", &forge(&header, &frames))).unwrap();
        assert_refused(dataset.episode(0), "does not follow the format");
    }
}

#[test]
fn mangled_streams_give_an_error_or_an_episode_within_its_spaces() {
    let (folder, original) = (Folder::new(), mixed_episode(9, 20));
    let (header, streams) = dissect(&folder, &original);
    let read = |streams: &[Vec<u8>]| -> Result<Episode, Error> {
        let frames = Vec::from_iter(streams.iter().map(|stream| compress(stream)));
        Dataset::open(folder.with_bytes("d", &forge(&header, &frames)))?.episode(0)
    };
    assert_same(&[read(&streams).unwrap()], &[original]);

    let (mut rng, mut refused) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
    for _ in 0..1000 {
        let mut mangled = streams.clone();
        let stream = &mut mangled[rng.random_range(0..streams.len())];
        let at = rng.random_range(0..stream.len());
        match rng.random_range(0..3) {
            0 => stream.truncate(at),
            1 => stream[at] = rng.random(),
            _ => stream[at..].fill(0xff),
        }
        let Ok(episode) = read(&mangled) else {
            refused += 1;
            continue;
        };
        assert_eq!([episode.observations.len() - 1, episode.rewards.len()], [episode.steps(); 2]);
        assert!(episode.actions.iter().chain(&episode.driver.best).all(|&action| action < 4));
        assert!(
            episode.observations.iter().all(|seen| seen.label("room").is_ok() && seen.label("order").is_ok())
        );
    }
    assert!((300..700).contains(&refused), "{refused}");
}
