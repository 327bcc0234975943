//! Every text that participants see, in English. A study can replace each by its key.

macro_rules! texts {
    ($($name:ident $key:literal $english:literal)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Text {
            $($name),+
        }

        impl Text {
            /// In the order in which participants meet them.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key),+
                }
            }

            pub fn english(self) -> &'static str {
                match self {
                    $(Self::$name => $english),+
                }
            }
        }
    };
}

texts! {
    Title "title" "An eye-tracking study"
    ConsentTitle "consent_title" "Before you begin"
    ConsentBody "consent_body" "This study uses your webcam to work out where on the screen you look.\n\n\
        No video and no picture of your face leaves your computer. What is sent, for each camera \
        frame, is a tiny grey image of each eye and measurements of your eyes and of your head's \
        position. Your clicks, scrolling and answers within the study are sent too. This is \
        personal data, and the researchers store it.\n\n\
        Taking part is voluntary. You can stop at any time and have your data deleted, then or \
        later with the receipt code that you will be given."
    ConsentAgree "consent_agree" "I agree"
    ConsentDecline "consent_decline" "I do not agree"
    Continue "continue" "Continue"
}
