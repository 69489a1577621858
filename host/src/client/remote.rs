//! A running `serve`, over HTTP.

use std::net::SocketAddr;

use shared::rpc::{Method, RpcError};

use crate::server::Token;

pub struct Remote {
    address: SocketAddr,
    token: Token,
    http: reqwest::Client,
}

impl Remote {
    pub fn new(address: SocketAddr, token: Token) -> anyhow::Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(Self { address, token, http })
    }

    pub async fn call<M: Method>(&self, body: M) -> anyhow::Result<M::Value> {
        let request = self.http.post(format!("http://{}/api/{}", self.address, M::NAME));
        let response = request.bearer_auth(&self.token).json(&body).send().await?;
        if response.status().is_success() {
            Ok(response.json().await?)
        } else {
            Err(response.json::<RpcError>().await?.into())
        }
    }
}
