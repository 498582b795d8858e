//! Finds the server that holds a graph: the one named, a Sentinel's primary, or a Cluster's shard.

use std::collections::HashMap;
use std::time::Duration;

use redis::cluster::{ClusterClientBuilder, ClusterConnection};
use redis::sentinel::{Sentinel, SentinelNodeConnectionInfo};
use redis::{
    Client, ConnectionAddr, ConnectionInfo, ConnectionLike, ErrorKind, IntoConnectionInfo,
    RedisConnectionInfo, RedisError, RedisResult, TlsMode,
};

use crate::util::error::{Error, Result};

/// The hosts of one URL, each with its credentials.
#[derive(Clone)]
pub struct Hosts {
    pub all: Vec<ConnectionInfo>,
    /// Which primary to follow, where a Sentinel watches several.
    service: Option<String>,
}

pub enum Link {
    Direct(Box<redis::Connection>),
    ThroughSentinel(Box<redis::Connection>),
    Cluster(Box<ClusterConnection>),
}

impl Hosts {
    /// `redis://user:password@one:26379,two:26379?service=name`.
    pub fn parse(url: &str) -> Result<Self> {
        let malformed = || {
            Error::new(
                "the FalkorDB URL is not understood",
                "write it as redis://user:password@host:6379, rediss://… or falkor://…",
            )
        };
        let (scheme, rest) = url.split_once("://").ok_or_else(malformed)?;
        let scheme = match scheme {
            "redis" | "falkor" => "redis",
            "rediss" | "falkors" => "rediss",
            _ => return Err(malformed()),
        };
        let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (credentials, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let host = |host| {
            format!("{scheme}://{credentials}{host}{tail}").into_connection_info().map_err(|_| malformed())
        };
        let service = tail.split(['?', '&', '#']).find_map(|option| option.strip_prefix("service="));
        Ok(Self {
            all: hosts.split(',').map(host).collect::<Result<_>>()?,
            service: service.map(str::to_owned),
        })
    }

    /// Without credentials.
    pub fn addresses(&self) -> String {
        self.all.iter().map(|host| host.addr().to_string()).collect::<Vec<_>>().join(",")
    }

    /// `None` if `host` is no Sentinel.
    pub fn through_sentinel(&self, host: &ConnectionInfo, timeout: Duration) -> Option<RedisResult<Link>> {
        // The credentials are the primary's. A Sentinel may share them, or have none.
        let anonymous = host.clone().set_redis_settings(RedisConnectionInfo::default());
        let (sentinel, watched) = [host.clone(), anonymous].into_iter().find_map(|sentinel| {
            let mut link = connect(&sentinel, timeout).ok()?;
            let watched: Vec<HashMap<String, String>> =
                redis::cmd("SENTINEL").arg("MASTERS").query(&mut link).ok()?;
            Some((sentinel, watched))
        })?;
        Some(self.service_among(&watched).and_then(|service| {
            let mut settings = SentinelNodeConnectionInfo::default()
                .set_redis_connection_info(host.redis_settings().clone());
            if matches!(host.addr(), ConnectionAddr::TcpTls { .. }) {
                settings = settings.set_tls_mode(TlsMode::Secure);
            }
            let primary = Sentinel::build(vec![sentinel])?.master_for(service, Some(&settings))?;
            Ok(Link::ThroughSentinel(Box::new(primary.get_connection_with_timeout(timeout)?)))
        }))
    }

    fn service_among<'w>(&self, watched: &'w [HashMap<String, String>]) -> RedisResult<&'w str> {
        let name = |primary: &'w HashMap<String, String>| primary.get("name").map_or("", String::as_str);
        let wanted: Vec<_> = watched
            .iter()
            .filter(|primary| self.service.as_ref().is_none_or(|service| service == name(primary)))
            .collect();
        match wanted[..] {
            // The old primary still takes writes then, and they are about to be lost.
            [only] if only.get("flags").is_some_and(|flags| flags.contains("failover_in_progress")) => {
                Err((ErrorKind::MasterNameNotFoundBySentinel, "a failover is under way").into())
            }
            [only] => Ok(name(only)),
            _ => {
                let names = watched.iter().map(name).collect::<Vec<_>>().join(", ");
                Err((ErrorKind::InvalidClientConfig, "it watches", names).into())
            }
        }
    }

    pub fn cluster(&self, timeout: Duration) -> RedisResult<Link> {
        // A write that is sent again may be made twice, so a failure is left to the caller.
        let client =
            ClusterClientBuilder::new(self.all.clone()).retries(0).connection_timeout(timeout).build()?;
        Ok(Link::Cluster(Box::new(client.get_connection()?)))
    }

    /// Adds the other nodes of a Cluster, which are the way back in if the named ones fail. Returns whether it is one.
    pub fn learn_cluster(&mut self, link: &mut Link) -> bool {
        let slots: Vec<Vec<redis::Value>> =
            redis::cmd("CLUSTER").arg("SLOTS").query(link.get()).unwrap_or_default();
        for node in slots.iter().flat_map(|range| range.iter().skip(2)) {
            let Some([name, redis::Value::Int(number), ..]) = node.as_sequence() else { continue };
            let (Some(first), Ok(name), Ok(number)) =
                (self.all.first(), redis::from_redis_value_ref::<String>(name), u16::try_from(*number))
            else {
                continue;
            };
            let mut address = first.addr().clone();
            if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut address
            {
                (*host, *port) = (name, number);
            }
            if self.all.iter().all(|known| *known.addr() != address) {
                self.all.push(first.clone().set_addr(address));
            }
        }
        !slots.is_empty()
    }
}

fn connect(host: &ConnectionInfo, timeout: Duration) -> RedisResult<redis::Connection> {
    let link = Client::open(host.clone())?.get_connection_with_timeout(timeout)?;
    link.set_read_timeout(Some(timeout))?;
    Ok(link)
}

impl Link {
    pub fn direct(host: &ConnectionInfo, timeout: Duration) -> RedisResult<Self> {
        Ok(Self::Direct(Box::new(connect(host, timeout)?)))
    }

    pub fn get(&mut self) -> &mut dyn ConnectionLike {
        match self {
            Self::Direct(link) | Self::ThroughSentinel(link) => &mut **link,
            Self::Cluster(link) => &mut **link,
        }
    }

    pub fn wait_up_to(&self, limit: Duration) -> RedisResult<()> {
        let limit = Some(limit);
        match self {
            Self::Direct(link) | Self::ThroughSentinel(link) => {
                link.set_read_timeout(limit).and(link.set_write_timeout(limit))
            }
            Self::Cluster(link) => link.set_read_timeout(limit).and(link.set_write_timeout(limit)),
        }
    }
}

pub fn is_redirect(error: &RedisError) -> bool {
    matches!(error.code(), Some("MOVED" | "ASK"))
}

/// Whether a failover could be the cause, so that another server may answer soon.
pub fn may_be_failover(error: &RedisError) -> bool {
    error.is_io_error()
        || is_redirect(error)
        || matches!(
            error.kind(),
            ErrorKind::MasterNameNotFoundBySentinel | ErrorKind::ClusterConnectionNotFound
        )
        || matches!(
            error.code(),
            Some("READONLY" | "CLUSTERDOWN" | "TRYAGAIN" | "LOADING" | "MASTERDOWN" | "UNBLOCKED")
        )
}
