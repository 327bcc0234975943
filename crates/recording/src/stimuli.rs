//! The attention maps of all recordings' stimuli, computed once for each distinct file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::viewing::{Content, Stimulus};
use tacit_media::{Ffmpeg, attention_maps, side_by_side};
use tacit_vision::Networks;

use crate::description::Recording;
use crate::{Progress, TrackError};

pub(crate) struct Library<'a> {
    /// An index into `maps`. Copies of a file share one.
    keys: HashMap<&'a Path, usize>,
    maps: Vec<Arc<ContentMaps>>,
}

impl<'a> Library<'a> {
    pub fn analyse(
        recordings: &'a [Recording],
        ffmpeg: &Ffmpeg,
        networks: &Networks,
        progress: &(impl Fn(Progress<'_>) + Sync),
    ) -> Result<Self, TrackError> {
        let (mut keys, mut by_content, mut distinct) = (HashMap::new(), HashMap::new(), Vec::new());
        for (file, _) in recordings.iter().flat_map(|recording| &recording.stimuli) {
            if !keys.contains_key(file.as_path()) {
                let digest = digest(file).map_err(TrackError::at(file))?;
                let key = *by_content.entry(digest).or_insert_with(|| {
                    distinct.push(file);
                    distinct.len() - 1
                });
                keys.insert(file.as_path(), key);
            }
        }
        let maps = side_by_side(&distinct, |file| {
            let name = &file.file_name().unwrap_or_default().to_string_lossy();
            let maps = attention_maps(ffmpeg, networks, file, |fraction| {
                progress(Progress { name, fraction })
            });
            maps.map(Arc::new).map_err(TrackError::at(file))
        });
        Ok(Self { keys, maps: maps.into_iter().collect::<Result<_, _>>()? })
    }

    /// A recording's stimuli, and for each a key that other recordings of it share.
    pub fn stimuli(&self, recording: &Recording) -> (Vec<Stimulus>, Vec<usize>) {
        let stimuli = recording.stimuli.iter().map(|(file, reference)| {
            let key = self.keys[file.as_path()];
            let stimulus = Stimulus::new(Content::Maps(self.maps[key].clone()));
            (Stimulus { reference: reference.clone(), ..stimulus }, key)
        });
        stimuli.unzip()
    }
}

fn digest(path: &Path) -> std::io::Result<[u8; 32]> {
    use std::io::BufRead;
    let (mut file, mut hash) = (std::io::BufReader::new(std::fs::File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hash.finalize().into())
}
