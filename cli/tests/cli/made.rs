//! TIFF, WAV and FLAC files made byte by byte, as other programs lay them out.

use tiff::encoder::compression::{CompressionAlgorithm, Deflate, Lzw, Packbits};

/// Bytes with no pattern that a transposed or shifted reading would share.
pub fn noise(len: usize) -> Vec<u8> {
    (1..=len as u64).map(|i| (i.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect()
}

/// One image of a TIFF. Tags have their numbers from the specification.
#[derive(Clone)]
pub struct Page {
    tags: Vec<(u16, u16, Vec<u32>)>,
    blocks: Vec<Vec<u8>>,
    /// Bytes after the last block that no tag counts.
    behind: Vec<u8>,
}

impl Page {
    /// A grey page whose strips or tiles are `blocks`.
    pub fn new(width: u32, height: u32, bits: u32, blocks: &[&[u8]]) -> Self {
        let blocks = blocks.iter().map(|block| block.to_vec()).collect();
        let page = Self { tags: Vec::new(), blocks, behind: Vec::new() };
        page.tag(256, &[width]).tag(257, &[height]).tag(258, &[bits]).tag(262, &[1])
    }

    pub fn tag(self, tag: u16, values: &[u32]) -> Self {
        let mut page = self.without(tag);
        page.tags.push((tag, 4, values.to_vec()));
        page
    }

    pub fn without(mut self, tag: u16) -> Self {
        self.tags.retain(|other| other.0 != tag);
        self
    }

    pub fn described(self, text: &str) -> Self {
        self.text(270, text)
    }

    pub fn text(mut self, tag: u16, text: &str) -> Self {
        self.tags.push((tag, 2, text.bytes().chain([0]).map(u32::from).collect()));
        self
    }

    pub fn thousandths(mut self, tag: u16, values: &[u32]) -> Self {
        self.tags.push((tag, 5, values.iter().flat_map(|&value| [value, 1000]).collect()));
        self
    }

    pub fn followed_by(self, bytes: &[u8]) -> Self {
        Self { behind: bytes.to_vec(), ..self }
    }

    pub fn compressed(mut self, compression: u32) -> Self {
        for block in &mut self.blocks {
            let mut stored = Vec::new();
            match compression {
                5 => Lzw.write_to(&mut stored, block),
                8 => Deflate::default().write_to(&mut stored, block),
                _ => Packbits.write_to(&mut stored, block),
            }
            .unwrap();
            *block = stored;
        }
        self.tag(259, &[compression])
    }

    pub fn file(self) -> Vec<u8> {
        tiff(b"II*\0", &[self])
    }

    /// As libtiff lays out a page of one strip: the header, the pixels and then the directory.
    pub fn file_with_pixels_first(self) -> Vec<u8> {
        let (pixels, mut file) = (self.blocks.concat(), self.tag(273, &[8]).file());
        let directory = (8 + pixels.len() as u32).to_le_bytes();
        file.truncate(file.len() - pixels.len());
        [&file[..4], &directory, &pixels, &file[8..]].concat()
    }
}

/// Each directory comes before its pixels. The tag 330 makes the next page a child of its own.
pub fn tiff(magic: &[u8; 4], pages: &[Page]) -> Vec<u8> {
    let (word, count_len) = if magic.contains(&43) { (8, 8) } else { (4, 2) };
    let number = |value: usize, len: usize| match magic[0] {
        b'I' => (value as u64).to_le_bytes()[..len].to_vec(),
        _ => (value as u64).to_be_bytes()[8 - len..].to_vec(),
    };
    let bigtiff = if word == 8 { [number(8, 2), number(0, 2)].concat() } else { Vec::new() };
    let mut file = [magic.to_vec(), bigtiff, number(2 * word, word)].concat();
    for (index, page) in pages.iter().enumerate() {
        let has = |tag| page.tags.iter().any(|other| other.0 == tag);
        let (offsets, lengths) = if has(322) { (324, 325) } else { (273, 279) };
        let sizes = Vec::from_iter(page.blocks.iter().map(|block| block.len() as u32));
        let pixels = [page.blocks.concat(), page.behind.clone()].concat();
        // The directory's length does not depend on the offsets that it holds.
        let directory = |start: usize| {
            let next = if index + 1 < pages.len() { start + pixels.len() } else { 0 };
            let starts = (0..sizes.len()).map(|i| start as u32 + sizes[..i].iter().sum::<u32>());
            let mut page = page.clone();
            page = if has(offsets) { page } else { page.tag(offsets, &Vec::from_iter(starts)) };
            page = if has(lengths) { page } else { page.tag(lengths, &sizes) };
            page = if has(330) { page.tag(330, &[next as u32]) } else { page };
            page.tags.sort();
            let end = file.len() + count_len + page.tags.len() * (4 + 2 * word) + word;
            let (mut entries, mut apart) = (number(page.tags.len(), count_len), Vec::new());
            for (tag, kind, values) in &page.tags {
                let size = if *kind == 2 { 1 } else { 4 };
                let mut bytes =
                    Vec::from_iter(values.iter().flat_map(|&v| number(v as usize, size)));
                if bytes.len() > word {
                    let offset = number(end + apart.len(), word);
                    apart.extend(std::mem::replace(&mut bytes, offset));
                }
                bytes.resize(word, 0);
                let count = values.len() / if *kind == 5 { 2 } else { 1 };
                let (tag, kind) = (number((*tag).into(), 2), number((*kind).into(), 2));
                entries.extend([tag, kind, number(count, word), bytes].concat());
            }
            [entries, number(if has(330) { 0 } else { next }, word), apart].concat()
        };
        let directory = directory(file.len() + directory(0).len());
        file.extend([directory, pixels].concat());
    }
    file
}

pub fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes()[..], body, &[0][..body.len() % 2]].concat()
}

/// The body of a WAV file's format chunk, at 1000 Hz.
pub fn format(encoding: u16, channels: u16, bytes: u16, bits: u16) -> Vec<u8> {
    let frame = channels * bytes;
    let words = [encoding, channels, 1000, 0, 1000 * frame, 0, frame, bits];
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn wav(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// 16-bit samples, interleaved.
pub fn pcm16(channels: u16, samples: &[i16]) -> Vec<u8> {
    let data = chunk(b"data", bytemuck::cast_slice(samples));
    wav(&[chunk(b"fmt ", &format(1, channels, 2, 16)), data])
}

/// The same as FLAC at 1000 Hz, uncompressed in frames of 16. The header counts `claimed` samples.
pub fn flac(channels: usize, samples: &[i16], claimed: u64) -> Vec<u8> {
    let crc = |bytes: &[u8], bits: u32, polynomial: u32| {
        let step =
            |crc: u32, _| if crc >> (bits - 1) == 1 { crc << 1 ^ polynomial } else { crc << 1 };
        bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << (bits - 8), step))
    };
    let info = 1000 << 44 | (channels as u64 - 1) << 41 | 15 << 36 | claimed;
    let mut file =
        [&b"fLaC\x80\0\0\x22\0\x10\0\x10"[..], &[0; 6], &info.to_be_bytes(), &[0; 16]].concat();
    for (number, samples) in (0..).zip(samples.chunks(16 * channels)) {
        let (layout, last) = ((channels as u8 - 1) << 4 | 8, (samples.len() / channels - 1) as u8);
        let mut frame = vec![0xff, 0xf8, 0x60, layout, number, last];
        frame.push(crc(&frame, 8, 0x107) as u8);
        for channel in 0..channels {
            frame.push(2);
            frame.extend(samples[channel..].iter().step_by(channels).flat_map(|s| s.to_be_bytes()));
        }
        frame.extend((crc(&frame, 16, 0x18005) as u16).to_be_bytes());
        file.extend(frame);
    }
    file
}
