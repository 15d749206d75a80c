//! Flipped bits and cut files.

use retort_rl::{Dataset, DatasetWriter, Episode, Header, Runner};

use crate::support::*;

/// The magic bytes and the version, without which a file is not taken for a dataset that this release reads.
const SIGNATURE: usize = 12;

struct Specimen {
    folder: Folder,
    header: Header,
    episodes: Vec<Episode>,
    bytes: Vec<u8>,
    /// Where the preamble ends, and then each block of two episodes.
    ends: Vec<usize>,
}

fn specimen() -> Specimen {
    let (folder, env) = (Folder::new(), env("MiniGrid-LavaGapS5-v0"));
    let (header, episodes) = (Header::new(&env, random()), play(&env, random(), seeds(0, 6)));
    let ends = write_blocks(&folder.path("whole"), &header, &episodes, 2);
    Specimen { bytes: bytes(folder.path("whole")), folder, header, episodes, ends }
}

#[test]
fn a_flipped_bit_in_any_byte_is_named_and_costs_at_most_its_block() {
    let Specimen { folder, episodes, bytes, ends, .. } = specimen();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        let path = folder.with_bytes("flipped", &flipped);
        let strict = Dataset::open(&path)
            .and_then(|dataset| dataset.episodes().try_for_each(|episode| episode.map(drop)));
        if at < SIGNATURE {
            assert_refused(strict, if at < 8 { "not a Retort dataset" } else { "format version" });
            continue;
        }
        assert_refused(strict, "damaged at byte");
        let lost = ends
            .iter()
            .rposition(|&start| start <= at)
            .map_or(0..0, |block| 2 * block as u64..2 * block as u64 + 2);
        let salvaged = Dataset::salvage(&path).unwrap();
        let [damage] = salvaged.damage() else { panic!("byte {at}: {:?}", salvaged.damage()) };
        assert_eq!(damage.episodes, lost, "byte {at}");
        assert!(
            read_all(&salvaged).iter().eq(episodes.iter().filter(|episode| !lost.contains(&episode.seed)))
        );
    }
}

#[test]
fn a_cut_at_any_byte_is_named_and_the_whole_blocks_before_it_are_kept() {
    let Specimen { folder, episodes, bytes, ends, .. } = specimen();
    for length in 8..bytes.len() {
        let path = folder.with_bytes("cut", &bytes[..length]);
        assert_refused(Dataset::open(&path), "cut short");
        if let Some(blocks) = ends.iter().rposition(|&end| end <= length) {
            let salvaged = Dataset::salvage(&path).unwrap();
            assert_eq!(salvaged.damage()[0].episodes, 2 * blocks as u64..6);
            assert!(read_all(&salvaged) == episodes[..2 * blocks]);
        }
    }
}

#[test]
fn reading_goes_on_past_a_bad_block_and_other_episodes_do_not_need_it() {
    let Specimen { folder, header, episodes, mut bytes, ends } = specimen();
    bytes[ends[2] - 1] ^= 1;
    let dataset = Dataset::open(folder.with_bytes("bad", &bytes)).unwrap();
    assert_eq!(
        Vec::from_iter(dataset.episodes().map(|episode| episode.is_ok())),
        [true, true, false, false, true, true]
    );
    assert_refused(dataset.episode(3), "a block fails its checksum, so episodes 2 to 3 are lost");
    assert!(dataset.episode(5).unwrap() == episodes[5]);

    assert_refused(DatasetWriter::append(dataset.path(), &header), "--salvage");
    assert_refused(Dataset::merge(&[dataset], folder.path("copy"), &Runner::new()), "fails its checksum");
    assert_eq!(folder.names(), ["bad", "whole"]);
}

#[test]
fn bytes_past_the_saved_length_are_not_damage_and_appending_drops_them() {
    let Specimen { folder, header, episodes, bytes: whole, ends } = specimen();
    let path = folder.with_bytes("torn", &[&whole[..], &whole[ends[0]..ends[2] - 9]].concat());
    assert!(read_all(&Dataset::open(&path).unwrap()) == episodes);
    DatasetWriter::append(&path, &header).unwrap().finish().unwrap();
    assert!(bytes(path) == whole);
}
