//! Asks a provider which models it has.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{Api, endpoint::Endpoint, error::Fault};

#[derive(Deserialize)]
struct ById {
    data: Vec<Identified>,
}

#[derive(Deserialize)]
struct Identified {
    id: String,
}

#[derive(Deserialize)]
struct ByName {
    models: Vec<Named>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Named {
    name: String,
    supported_generation_methods: Option<Vec<String>>,
}

pub(super) async fn list(endpoint: &Endpoint) -> Result<BTreeSet<String>, Fault> {
    // The lists that come in pages are asked for at their largest page size.
    let route = match endpoint.api {
        Api::OpenaiChat | Api::OpenaiResponses => "models",
        Api::Anthropic => "models?limit=1000",
        Api::Gemini => "models?pageSize=1000",
        Api::Ollama => "api/tags",
    };
    let body = endpoint.get(route).await?;
    if matches!(endpoint.api, Api::Gemini | Api::Ollama) {
        let models = serde_json::from_str::<ByName>(&body)?.models.into_iter().filter(Named::can_answer);
        Ok(models.map(|model| model.name.trim_start_matches("models/").into()).collect())
    } else {
        Ok(serde_json::from_str::<ById>(&body)?.data.into_iter().map(|model| model.id).collect())
    }
}

impl Named {
    fn can_answer(&self) -> bool {
        let methods = self.supported_generation_methods.as_ref();
        methods.is_none_or(|methods| methods.iter().any(|method| method == "generateContent"))
    }
}
