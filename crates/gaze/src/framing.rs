//! How a person is placed and lit in the camera's image, and what they could do about it.

use serde::{Deserialize, Serialize};

/// For live help in the participant's browser. It is never sent or stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    /// Of the whole image, from 0 to 1.
    pub brightness: f32,
    pub face: Option<FaceFraming>,
}

/// In fractions of the unmirrored image, from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaceFraming {
    pub x: f32,
    pub y: f32,
    /// From forehead to chin.
    pub height: f32,
    /// From 0 to 1.
    pub brightness: f32,
}

/// Left and right are the person's own, as in a mirrored preview.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Good,
    NoFace,
    MoreLight,
    /// The face is much darker than what is behind it.
    Backlit,
    MoveCloser,
    MoveBack,
    MoveLeft,
    MoveRight,
    MoveUp,
    MoveDown,
}

impl Framing {
    /// Dark skin in good light is well above this.
    const DIM: f32 = 0.1;

    /// The one thing that would help most.
    pub fn advice(&self) -> Advice {
        let Some(face) = self.face else {
            return if self.brightness < Self::DIM { Advice::MoreLight } else { Advice::NoFace };
        };
        let faults = [
            (face.height < 0.2, Advice::MoveCloser),
            (face.height > 0.8, Advice::MoveBack),
            (face.x < 0.27, Advice::MoveLeft),
            (face.x > 0.73, Advice::MoveRight),
            (face.y < 0.22, Advice::MoveDown),
            (face.y > 0.8, Advice::MoveUp),
            (face.brightness < 0.22 * self.brightness, Advice::Backlit),
            (face.brightness < Self::DIM, Advice::MoreLight),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Advice::Good, |fault| fault.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_the_fault() {
        let advice = |x, height, brightness| {
            let face = Some(FaceFraming { x, y: 0.5, height, brightness });
            Framing { brightness: 0.7, face }.advice()
        };
        assert_eq!(advice(0.5, 0.4, 0.2), Advice::Good);
        // The image's left is the person's right.
        assert_eq!(advice(0.1, 0.4, 0.5), Advice::MoveLeft);
        assert_eq!(advice(0.5, 0.1, 0.5), Advice::MoveCloser);
        assert_eq!(advice(0.5, 0.4, 0.12), Advice::Backlit);
        assert_eq!(Framing::default().advice(), Advice::MoreLight);
    }
}
