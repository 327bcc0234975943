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
    Loading "loading" "One moment…"
    Continue "continue" "Continue"
    Start "start" "Start"
    Back "back" "Back"

    ComputerTitle "computer_title" "Please use a computer"
    ComputerBody "computer_body" "This study needs a laptop or a desktop computer with a webcam. It cannot run on a phone or a tablet. Nothing about you has been recorded.\n\n\
        Open this link on a computer to take part."
    CopyLink "copy_link" "Copy the link"
    LinkCopied "link_copied" "The link is copied."

    ConsentTitle "consent_title" "Before you begin"
    ConsentBody "consent_body" "This study uses your webcam to work out where on the screen you look.\n\n\
        No video and no picture of your face leaves your computer. What is sent, for each camera \
        frame, is a tiny grey image of each eye and measurements of your eyes and of your head's \
        position. Your clicks, scrolling, answers and response keys within the study are sent too, with the size \
        of your screen and the names of your camera and browser. This is personal data, and the \
        researchers store it.\n\n\
        Taking part is voluntary. You can stop at any time and have your data deleted, then or \
        later with the receipt code that you will be given."
    EyesExample "eyes_example" "The eye images look like this, enlarged. You will see your own before any is sent."
    ConsentAgree "consent_agree" "I agree"
    ConsentDecline "consent_decline" "I do not agree"
    WithdrawEarlier "withdraw_earlier" "Delete my earlier data"

    ResumeTitle "resume_title" "Welcome back"
    ResumeBody "resume_body" "You have already begun this study. It goes on from the part that was interrupted."
    NotMe "not_me" "That was somebody else"

    CameraTitle "camera_title" "Set up your camera"
    CameraBody "camera_body" "Sit as you normally would, about an arm's length from the screen, with light on your face."
    CameraAllow "camera_allow" "Choose “Allow” when your browser asks to use the camera."
    CameraLabel "camera_label" "Camera"
    LoadingTracker "loading_tracker" "Loading the eye tracker"
    EyesOwn "eyes_own" "These images of your eyes are the only pictures that will be sent."
    AdviceNoFace "advice_no_face" "We cannot see your face yet."
    AdviceLight "advice_light" "It is too dark. Turn on a lamp, or face a window."
    AdviceBacklit "advice_backlit" "The light is behind you. Turn so that it falls on your face."
    AdviceEyes "advice_eyes" "Face the screen, so that the camera sees both eyes."
    AdviceCloser "advice_closer" "Move a little closer."
    AdviceFurther "advice_further" "Move back a little."
    AdviceCentre "advice_centre" "Bring your face to the middle of the picture."
    AdviceCovered "advice_covered" "Something hides one of your eyes. If you can, move hair or a hand away from it."
    AdviceGood "advice_good" "That looks good."

    ReadyTitle "ready_title" "Ready to start"
    ReadyBody "ready_body" "The study runs in full screen. Sit comfortably and look at it as you normally would.\n\n\
        Press Esc at any time to pause or to stop."
    ReceiptLabel "receipt_label" "Your receipt code. Keep it: with it and this study's link, you can have your data deleted later."
    LoadingStudy "loading_study" "Loading the study"
    StartFullScreen "start_full_screen" "Start in full screen"

    ScreenTitle "screen_title" "How large is your screen?"
    CardBody "card_body" "Hold a bank card, or any card of that size, against the screen. Move the slider until the picture is as wide as the card."
    CardSlider "card_slider" "The card's width"
    CardMatches "card_matches" "It matches"
    NoCard "no_card" "I have no card"
    DiagonalBody "diagonal_body" "Screens are sold by their diagonal. Most laptops have 13 to 16 inches, and most monitors 22 to 32."
    DiagonalLabel "diagonal_label" "Diagonal in inches"
    SizeUnknown "size_unknown" "I do not know"

    SizeUnlikely "size_unlikely" "That would be a very large screen for how near you sit. Please measure it once more."
    NewScreen "new_screen" "The study is now on another screen. Make sure that the camera is above the middle of this one."

    GateTitle "gate_title" "Let us try that again"
    GateBody "gate_body" "We could not follow your eyes well enough.\n\n\
        Sit about an arm's length from the screen, with light on your face and none behind you. If \
        your glasses reflect the screen, tilt it a little. Then keep your eyes on the firefly."

    VideoTitle "video_title" "A video is next"
    VideoBody "video_body" "It has sound."
    TaskTitle "task_title" "Your task on the next website"
    TimeLeft "time_left" "Time left"
    StartPage "start_page" "First page"
    TaskDone "task_done" "I am done"
    SoundFailed "sound_failed" "This study has sound, but your browser plays none. Check your speakers or headphones, allow sound for this page, and try again."
    BreakTitle "break_title" "Take a short break"
    BreakBody "break_body" "You have done {done} of {all}. Go on when you are ready."
    Correct "correct" "That was right."
    Incorrect "incorrect" "That was not right."
    TargetsTitle "targets_title" "Look at the dot"
    TargetsBody "targets_body" "A dot will appear in one place after another. Look at its centre until it moves on. There is no need to click."
    MovingTargetBody "moving_target_body" "A dot will glide over the screen. Follow it with your eyes."

    FaceLost "face_lost" "We cannot see your eyes. Please face the screen."
    OtherFace "other_face" "We cannot see you where you sat. Please sit as before, or press Esc and then continue."
    CameraFrozen "camera_frozen" "The camera's picture has frozen. Close other programs that use the camera, or reload this page."
    Reconnecting "reconnecting" "No connection to the study. Trying again…"
    Pause "pause" "Pause"
    PausedTitle "paused_title" "The study is paused"
    PausedBody "paused_body" "It runs only in full screen, and goes on from where you left it."
    BackToFullScreen "back_to_full_screen" "Continue in full screen"
    Stop "stop" "Stop taking part"
    StopTitle "stop_title" "Stop taking part?"
    StopBody "stop_body" "You cannot continue this session afterwards. The researchers may keep what was recorded so far, or you can have all of it deleted. If it is deleted, the study no longer knows that you took part."
    StopAndKeep "stop_and_keep" "Stop and keep my data"
    StopAndDelete "stop_and_delete" "Stop and delete my data"

    Saving "saving" "Saving your data. Please keep this page open."
    CompletedTitle "completed_title" "Thank you"
    CompletedBody "completed_body" "You have finished. Your data is saved and your camera is off."
    DeclinedTitle "declined_title" "You are not taking part"
    DeclinedBody "declined_body" "Nothing about you was recorded. Thank you for your time."
    IncompatibleTitle "incompatible_title" "This study cannot run here"
    IncompatibleBody "incompatible_body" "We are sorry that it did not work on this computer. Thank you for trying."
    FullTitle "full_title" "This study is not taking participants"
    FullBody "full_body" "It is full or closed. Thank you for your interest."
    PlaceLostBody "place_lost_body" "The study filled up while you were away. What was recorded until then is saved, and your camera is off. Thank you for your time."
    LeftEarlyTitle "left_early_title" "You have stopped"
    LeftEarlyBody "left_early_body" "What was recorded so far is saved, and your camera is off. Thank you for your time."
    ScreenedOutTitle "screened_out_title" "The study ends here"
    ScreenedOutBody "screened_out_body" "We are sorry: your answers or your equipment do not suit this study. Your camera is off. Thank you for trying."
    CodeLabel "code_label" "Your completion code"
    Redirecting "redirecting" "Taking you back in {seconds} s."
    Return "return" "Return now"
    Stay "stay" "Stay here"

    TryLiveGaze "try_live_gaze" "See where I look"
    LiveGazeWaiting "live_gaze_waiting" "Working out how your eyes move…"
    LiveGazeBody "live_gaze_body" "Look around: the dot follows your eyes. Nothing is recorded now."
    LiveGazeFailed "live_gaze_failed" "We could not work out your gaze well enough to show it. Your participation counts all the same."

    Withdraw "withdraw" "Delete my data"
    WithdrawTitle "withdraw_title" "Delete your data"
    WithdrawBody "withdraw_body" "This deletes all that this study has stored about you. It cannot be undone."
    StudyLabel "study_label" "This study's link"
    ReceiptField "receipt_field" "Receipt code"
    DeleteForGood "delete_for_good" "Delete for good"
    Deleting "deleting" "Deleting your data. If you leave before this is confirmed, open the study's link in this browser again to finish."
    UnknownReceipt "unknown_receipt" "No data in this study has this code, so nothing was deleted. Check it for typing errors. A code from another study works only on that study's link. The data may also have been deleted already."
    WithdrawnTitle "withdrawn_title" "Your data is deleted"
    WithdrawnBody "withdrawn_body" "This study no longer holds anything that was stored under your receipt code. Thank you for your time."

    TroubleTitle "trouble_title" "Something is in the way"
    TryAgain "try_again" "Try again"
    GiveUp "give_up" "I cannot take part"
    UnsupportedBrowser "unsupported_browser" "This browser cannot run the study. Open the same link in a recent Chrome, Edge, Firefox or Safari on a laptop or desktop computer."
    InsecureAddress "insecure_address" "Browsers allow the camera only on addresses that begin with https. Ask the researchers for such a link."
    CameraRefused "camera_refused" "The study was not allowed to use your camera.\n\n\
        Click the icon beside the address at the top of the window, allow the camera, and try \
        again. Your computer's privacy settings must allow it for this browser too."
    CameraMissing "camera_missing" "No camera was found. Plug one in, or open its shutter, and try again."
    CameraBusy "camera_busy" "The camera did not start. Close other programs that use it, such as a video call, and try again."
    CameraLost "camera_lost" "The camera has stopped. Check that it is plugged in, and try again."
    TrackerFailed "tracker_failed" "The eye tracker could not be loaded, or has stopped. Check your connection and try again."
    PausedLong "paused_long" "The study was paused for a long time, so your camera is off. Try again to go on."
    MediaFailed "media_failed" "A video or picture of the study could not be shown. Try again, or open the link in another browser."
    MissingId "missing_id" "This link lacks your participant id. Go back to the site that invited you, and open the study from there."
    AlreadyJoined "already_joined" "You have already begun this study. To go on, open its link in the browser in which you began."
    StudyChanged "study_changed" "The study was changed a moment ago. Try again to read its new consent text."
    NotFound "not_found" "This study or session does not exist. Check that you have the whole link, or ask the researchers."
    Refused "refused" "The study's server refused a request. If it happens again, tell the researchers this:"
}
