//! The server's functions.

use std::{
    ffi::{c_char, c_int, c_void},
    mem::MaybeUninit,
    ptr,
    sync::atomic::{AtomicPtr, Ordering},
};

use troop_tnt::{Error, Farm, Server, Status};

use super::{Lent, Task, Words, answer, array, c_string, command, farm, given, text};

type Action = unsafe extern "C" fn(*const c_char, *mut c_void) -> *const c_char;

pub struct Handle {
    server: Server,
    farm: Farm,
    lent: Lent,
}

fn done(is_done: bool, otherwise: &str) -> troop_tnt::Result<c_int> {
    if is_done { Ok(0) } else { Err(Error::Input(otherwise.into())) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_server_open(
    options: Words,
    common: *const u8,
    size: usize,
) -> Option<Box<Handle>> {
    answer(None, || {
        // SAFETY: as the header says.
        let (farm, common) = unsafe { (farm(options)?, array(common, size)?) };
        Ok(Some(Box::new(Handle {
            server: Server::open(&farm, "c", common.into())?,
            farm,
            lent: Lent::default(),
        })))
    })
}

#[unsafe(no_mangle)]
extern "C" fn tnt_server_ticket(server: Option<&mut Handle>) -> *const c_void {
    answer(ptr::null(), || {
        given(server).map(|it| it.lent.lend(it.server.ticket().to_string().as_bytes()))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_server_hire(server: Option<&mut Handle>, words: Words) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        let command = unsafe { command(words) }?;
        given(server).and_then(|it| it.server.start_clients(&it.farm, &command)).map(|()| 0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn tnt_server_close(_server: Option<Box<Handle>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_task_add(
    server: Option<&mut Handle>,
    data: *const u8,
    size: usize,
) -> i64 {
    // SAFETY: as the header says.
    answer(-1, || Ok(given(server)?.server.add(unsafe { array(data, size) }?.into())? as i64))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_task_remove(server: Option<&mut Handle>, id: i64) -> c_int {
    answer(-1, || done(given(server)?.server.remove(id as u64), "no such task is waiting"))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_task_find(server: Option<&mut Handle>, id: i64) -> c_int {
    let code = |status| {
        [None, Some(Status::Waiting), Some(Status::Running)]
            .iter()
            .position(|it| *it == status)
            .unwrap_or(3)
    };
    answer(-1, || Ok(code(given(server)?.server.find(id as u64)) as c_int))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_result_next(
    server: Option<&mut Handle>,
    result: Option<&mut MaybeUninit<Task>>,
) -> c_int {
    answer(-1, || {
        let (Handle { server, lent, .. }, result) = (given(server)?, given(result)?);
        let Some((id, outcome)) = server.next_result()? else { return Ok(0) };
        result.write(lent.task(
            id,
            outcome.as_deref().unwrap_or_else(|why| why.as_bytes()),
            outcome.is_err(),
        ));
        Ok(1)
    })
}

#[unsafe(no_mangle)]
extern "C" fn tnt_registry_count(server: Option<&mut Handle>) -> c_int {
    answer(-1, || Ok(given(server)?.server.clients().len() as c_int))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_registry_verify(
    server: Option<&mut Handle>,
    name: *const c_char,
) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        let name = unsafe { text(name) }?;
        Ok(given(server)?.server.clients().iter().any(|it| it.name == name).into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_registry_remove(
    server: Option<&mut Handle>,
    name: *const c_char,
) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        let name = unsafe { text(name) }?;
        done(given(server)?.server.remove_client(&name), "no such client is registered")
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_command(
    server: Option<&mut Handle>,
    line: *const c_char,
) -> *const c_void {
    answer(ptr::null(), || {
        // SAFETY: as the header says.
        let (Handle { server, lent, .. }, line) = (given(server)?, unsafe { text(line) }?);
        Ok(lent.lend(server.command(&line).as_bytes()))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_command_add(
    server: Option<&mut Handle>,
    name: *const c_char,
    help: *const c_char,
    action: Option<Action>,
    context: *mut c_void,
) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        let (name, help, action, context) =
            unsafe { (text(name)?, text(help)?, given(action)?, AtomicPtr::new(context)) };
        let run = move |rest: &str| {
            // SAFETY: the action takes a string and its context on any thread, and gives a string or null.
            unsafe { text(action(c_string(rest).as_ptr(), context.load(Ordering::Relaxed))) }
                .unwrap_or_default()
        };
        given(server)?.server.add_command(&name, &help, run);
        Ok(0)
    })
}
