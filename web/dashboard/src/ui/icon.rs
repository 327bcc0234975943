//! Line icons on a grid of 20 by 20.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Alert,
    Back,
    Check,
    Close,
    Copy,
    Down,
    Download,
    Eye,
    Flag,
    Globe,
    Link,
    Lock,
    Pause,
    Pencil,
    People,
    Picture,
    Play,
    Plus,
    Question,
    Shapes,
    Spark,
    Target,
    Text,
    Trash,
    Up,
    Upload,
    Video,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Alert => "M10 3 18 17H2ZM10 8.5v3.5M10 14.5v.01",
            Self::Back => "M16 10H4M9 5l-5 5 5 5",
            Self::Check => "m4 10.5 4 4 8-9",
            Self::Close => "m5 5 10 10M15 5 5 15",
            Self::Copy => "M7 7h10v10H7ZM13 4V3H3v10h1",
            Self::Down => "m5 8 5 5 5-5",
            Self::Download => "M10 3v10M6 9l4 4 4-4M3 14v3h14v-3",
            Self::Eye => "M2 10c4-7 12-7 16 0-4 7-12 7-16 0ZM8 10a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
            Self::Flag => "M5 18V3h11l-3 4 3 4H5",
            Self::Globe => {
                "M2 10a8 8 0 1 0 16 0 8 8 0 1 0-16 0h16M10 2c-4 4-4 12 0 16 4-4 4-12 0-16"
            }
            Self::Link => {
                "m8 12 4-4M9 5l1-1a4.2 4.2 0 0 1 6 6l-1 1M11 15l-1 1a4.2 4.2 0 0 1-6-6l1-1"
            }
            Self::Lock => "M4 9h12v8H4ZM7 9V6a3 3 0 0 1 6 0v3",
            Self::Pause => "M7 4v12M13 4v12",
            Self::Pencil => "m3 17 1-4 10-10 3 3L7 16ZM12 5l3 3",
            Self::People => {
                "M5 7a3 3 0 1 0 6 0 3 3 0 1 0-6 0M2 17c1-6 11-6 12 0M14 4c3 1 3 5 0 6M16 13c1 1 2 2 2 4"
            }
            Self::Picture => "M3 4h14v12H3ZM3 14l4-5 4 4 2-2 4 4M13 7.5v.01",
            Self::Play => "M6 4v12l10-6Z",
            Self::Plus => "M10 4v12M4 10h12",
            Self::Question => "M6.5 7c0-4.5 7-4.5 7 0 0 2.5-3.5 2.5-3.5 5.5M10 16v.01",
            Self::Shapes => "M3 3h9v9H3ZM8 13a5 5 0 1 0 5-5",
            Self::Spark => "M10 2c1 5 3 7 8 8-5 1-7 3-8 8-1-5-3-7-8-8 5-1 7-3 8-8Z",
            Self::Target => {
                "M4 10a6 6 0 1 0 12 0 6 6 0 1 0-12 0M10 2v4M10 14v4M2 10h4M14 10h4M10 10v.01"
            }
            Self::Text => "M4 5h12M4 10h12M4 15h7",
            Self::Trash => "M3 5h14M8 5V3h4v2M5 5l1 12h8l1-12",
            Self::Up => "m5 12 5-5 5 5",
            Self::Upload => "M10 13V3M6 7l4-4 4 4M3 14v3h14v-3",
            Self::Video => "M2 5h11v10H2ZM13 9l5-3v8l-5-3",
        }
    }

    pub fn view(self) -> AnyView {
        view! { <svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=self.path() /></svg> }
            .into_any()
    }
}
