//! Sending a conversation back. The scripted server refuses whatever a real one would.

use goalpost::model::{Api, Message};
use goalpost_e2e::*;
use scripted::Role;
use shared::message::{Block, StopReason};

use crate::rig::*;

const THOUGHT: &str = "The \"secret\" plan.\n";

fn reasoning(seen: &Seen) -> String {
    seen.messages.iter().map(|message| &*message.reasoning).collect()
}

#[tokio::test]
async fn reasoning_goes_back_to_its_own_model_only() {
    for api in Api::ALL {
        let first = read("a").and_call("read", json!({"path": "b"})).with_text("Looking.").reasoning(THOUGHT);
        let mut rig =
            Rig::new(api, [first, Reply::text("Done.").reasoning("More."), read("c"), read("d")]).await;
        let mut messages = vec![user("go")];
        rig.step(&mut messages).await;
        rig.step(&mut messages).await;
        messages.push(user("again"));
        rig.ask(&messages).await.unwrap();
        assert_eq!(reasoning(&rig.last_request()), format!("{THOUGHT}More."));

        rig.switch_to("test/other");
        rig.ask(&messages).await.unwrap();
        let seen = rig.last_request();
        assert!(!seen.body.contains("secret") && !seen.body.contains("signed"), "{}", seen.body);
        assert_eq!((&*seen.messages[1].text, seen.messages[1].calls.len()), ("Looking.", 2));
    }
}

#[tokio::test]
async fn a_conversation_can_move_between_any_two_protocols() {
    for from in Api::ALL {
        let mut messages = vec![user("go")];
        let reply = Reply::call("read", json!({})).reasoning(THOUGHT);
        Rig::with(from, "old/before", json!({}), [reply]).await.step(&mut messages).await;
        for to in Api::ALL {
            let mut rig = Rig::new(to, [Reply::text("ok")]).await;
            rig.ask(&messages).await.unwrap();
            assert_eq!(
                (reasoning(&rig.last_request()), rig.last_request().last_text()),
                (String::new(), "result")
            );
        }
    }
}

#[tokio::test]
async fn reused_and_unusual_call_ids_still_pair_with_their_results() {
    let mut messages = vec![user("go")];
    for id in ["call_0", "call_0", "functions.read:0", &"x".repeat(80)] {
        let call =
            json!({"tool_calls": [{"id": id, "function": {"name": "read", "arguments": {"path": "a"}}}]});
        Rig::with(Api::OpenaiChat, "old/before", json!({}), [chat_deltas([call])])
            .await
            .step(&mut messages)
            .await;
    }
    for api in Api::ALL {
        let mut rig = Rig::new(api, [Reply::text("ok")]).await;
        rig.ask(&messages).await.unwrap();
        assert_eq!(rig.last_request().messages.iter().flat_map(|message| &message.calls).count(), 4);
    }
}

#[tokio::test]
async fn cut_off_arguments_are_kept_but_never_replayed() {
    // The other two carry arguments as an object, so they cannot be cut off.
    for api in [Api::OpenaiChat, Api::OpenaiResponses, Api::Anthropic] {
        for written in [r#"{"path":"a"#, ""] {
            let cut_off = Reply::raw_call("read", written).reasoning(THOUGHT).at_output_limit();
            let mut rig = Rig::new(api, [cut_off, Reply::text("ok")]).await;
            let mut messages = vec![user("go")];
            assert_eq!(rig.step(&mut messages).await.calls[0].arguments, written);
            rig.step(&mut messages).await;
            assert_eq!(rig.last_request().messages[1].calls[0].arguments, json!({}));
        }
    }
}

#[tokio::test]
async fn empty_and_interrupted_answers_and_runs_of_user_messages_are_accepted() {
    for api in Api::ALL {
        let replies =
            [Reply::text(" ").reasoning(THOUGHT), read("a"), Reply::text("Half"), Reply::text("ok")];
        let mut rig = Rig::new(api, replies).await;
        let mut messages = vec![user("one")];
        rig.step(&mut messages).await;
        messages.push(user("two"));
        let call = rig.ask(&messages).await.unwrap();
        messages.extend(answered(call, &[Block::text("")]));
        messages.extend([user("three"), user("four")]);
        let mut message = rig.ask(&messages).await.unwrap().message;
        (message.stop, message.replay) = (StopReason::Interrupted, None);
        let interrupted = Message::Assistant { message, calls: Vec::new() };
        messages.extend([interrupted.clone(), user("five"), interrupted]);
        rig.ask(&messages).await.unwrap();
        let texts: Vec<_> = rig.last_request().messages.into_iter().map(|message| message.text).collect();
        assert_eq!(texts, ["one", "two", "", "", "three", "four", "Half", "five"]);
    }
}

#[tokio::test]
async fn images_reach_the_model_from_people_and_from_tools() {
    for api in Api::ALL {
        let mut rig = Rig::new(api, [read("a.png").and_call("read", json!({})), Reply::text("ok")]).await;
        let mut messages = vec![Message::User(vec![Block::text("Compare"), image()])];
        let answer = rig.ask(&messages).await.unwrap();
        messages.extend(answered(answer, &[Block::text("a picture"), image()]));
        rig.ask(&messages).await.unwrap();
        let seen = rig.last_request().messages;
        assert_eq!((&*seen[0].text, &seen[0].images), ("Compare", &vec![PIXELS.to_owned()]));
        assert_eq!([seen[2].role, seen[3].role], [Role::Tool; 2]);
        assert_eq!(seen[2..].iter().flat_map(|message| &message.images).collect::<Vec<_>>(), [PIXELS; 2]);
    }
}

#[tokio::test]
async fn each_request_begins_with_the_bytes_of_the_one_before() {
    for api in Api::ALL {
        let mut rig = Rig::new(api, ["a", "b", "c", "d"].map(|path| read(path).reasoning(THOUGHT))).await;
        let mut messages = vec![user("go")];
        for _ in 0..4 {
            rig.step(&mut messages).await;
        }
        // Anthropic's marks move along, and are no part of what it caches.
        let unmarked = |seen: Seen| seen.body.replace(r#","cache_control":{"type":"ephemeral"}"#, "");
        let bodies: Vec<_> = rig.server.requests().into_iter().map(unmarked).collect();
        for pair in bodies.windows(2) {
            assert!(pair[1].starts_with(pair[0].strip_suffix("]}").unwrap()), "{pair:#?}");
        }
    }
}

#[tokio::test]
async fn a_refused_image_does_not_end_the_conversation() {
    let refusal = Reply::status(400, "unknown variant `image_url`, expected `text`");
    for api in Api::ALL {
        let mut rig =
            Rig::new(api, [refusal.clone(), Reply::text("I cannot see it."), refusal.clone()]).await;
        rig.ask(&[Message::User(vec![Block::text("Look"), image()])]).await.unwrap();
        let seen = rig.last_request();
        assert!(
            seen.mentions("Look") && seen.mentions("An image is left out") && !seen.body.contains(PIXELS)
        );
        // With no image to leave out, the refusal stands.
        assert!(rig.hello().await.unwrap_err().message.contains("image_url"));
    }
}
