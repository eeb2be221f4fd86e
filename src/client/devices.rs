//! One method for each route of devices, sessions, history and dispatch.

use ureq::http::Method;

use super::{Client, with_query};
use crate::api::*;
use crate::model::Name;
use crate::model::dispatch::DispatchRef;
use crate::model::session::SessionRef;

impl Client {
    pub fn devices(&self) -> Result<Devices> {
        self.get("/v1/devices", &())
    }

    pub fn enrol_device(&self, device: &NewDevice) -> Result<Enrolled> {
        self.write(Method::POST, "/v1/devices", device)
    }

    pub fn change_device(&self, device: &Name, change: &AllowanceChange) -> Result<OneDevice> {
        self.write(Method::PATCH, &format!("/v1/devices/{device}"), change)
    }

    pub fn revoke_device(&self, device: &Name) -> Result<OneDevice> {
        self.write(Method::DELETE, &format!("/v1/devices/{device}"), &())
    }

    pub fn set_rule(&self, board: &Name, device: &Name, rule: &NewRule) -> Result<OneDevice> {
        if rule.worktree {
            self.require(Feature::Worktrees)?;
        }
        self.write(Method::PUT, &format!("/v1/boards/{board}/rules/{device}"), rule)
    }

    pub fn end_rule(&self, board: &Name, device: &Name) -> Result<OneDevice> {
        self.write(Method::DELETE, &format!("/v1/boards/{board}/rules/{device}"), &())
    }

    pub fn sessions(&self, filter: &SessionFilter) -> Result<Sessions> {
        self.get("/v1/sessions", filter)
    }

    pub fn session(&self, id: SessionRef) -> Result<OneSession> {
        self.get(&format!("/v1/sessions/{id}"), &())
    }

    pub fn add_session(&self, session: &NewSession) -> Result<OneSession> {
        self.write(Method::POST, "/v1/sessions", session)
    }

    pub fn change_session(&self, id: SessionRef, change: &SessionChange) -> Result<OneSession> {
        self.write(Method::PATCH, &format!("/v1/sessions/{id}"), change)
    }

    pub fn session_history(&self, id: SessionRef, range: &HistoryRange) -> Result<HistoryPage> {
        self.get(&format!("/v1/sessions/{id}/history"), range)
    }

    pub fn capture_history(&self, id: SessionRef) -> Result<OneGeneration> {
        self.write(Method::POST, &format!("/v1/sessions/{id}/history"), &())
    }

    pub fn delete_history(&self, id: SessionRef, which: &WhichGeneration) -> Result<Generations> {
        self.write(Method::DELETE, &with_query(&format!("/v1/sessions/{id}/history"), which)?, &())
    }

    pub fn create_dispatch(&self, board: &Name, dispatch: &NewDispatch) -> Result<OneDispatch> {
        if dispatch.worktree {
            self.require(Feature::Worktrees)?;
        }
        self.write(Method::POST, &format!("/v1/boards/{board}/dispatches"), dispatch)
    }

    pub fn dispatches(&self, filter: &DispatchFilter) -> Result<Dispatches> {
        self.get("/v1/dispatches", filter)
    }

    pub fn dispatch(&self, id: DispatchRef) -> Result<OneDispatch> {
        self.get(&format!("/v1/dispatches/{id}"), &())
    }

    pub fn step_dispatch(&self, id: DispatchRef, step: &DispatchStep) -> Result<OneDispatch> {
        self.write(Method::POST, &format!("/v1/dispatches/{id}/steps"), step)
    }

    pub fn report_sessions(&self, report: &DeviceReport) -> Result<ReportNoted> {
        self.write(Method::POST, "/v1/device/report", report)
    }

    pub fn fetch_work(&self, wanted: &WorkWanted) -> Result<DeviceWork> {
        self.long_poll("/v1/device/work", wanted, wanted.wait)
    }

    pub fn report_progress(
        &self,
        DispatchOrder { id, unique_id, .. }: &DispatchOrder,
        progress: &DispatchProgress,
    ) -> Result<DispatchOrder> {
        self.write(Method::PUT, &format!("/v1/device/dispatches/{id}/{unique_id}"), progress)
    }

    pub fn upload_history(&self, capture: &Capture, upload: &Upload) -> Result<Uploaded> {
        self.write(Method::PUT, &format!("/v1/device/captures/{}", capture.unique_id), upload)
    }
}
