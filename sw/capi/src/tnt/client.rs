//! The client's functions.

use std::{
    env,
    ffi::{c_char, c_int, c_uint, c_void},
    mem::MaybeUninit,
    ptr,
};

use troop_tnt::{Client, TICKET};

use super::{Lent, Task, Words, answer, array, command, farm, given, text};

pub struct Handle {
    client: Client,
    common: Lent,
    task: Lent,
}

fn handle(client: Client) -> Option<Box<Handle>> {
    let mut common = Lent::default();
    common.lend(client.common());
    Some(Box::new(Handle { client, common, task: Lent::default() }))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_is_client() -> c_int {
    env::var_os(TICKET).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn tnt_join() -> Option<Box<Handle>> {
    answer(None, || Client::from_env().map(handle))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_connect(ticket: *const c_char) -> Option<Box<Handle>> {
    // SAFETY: as the header says.
    answer(None, || Client::connect(unsafe { text(ticket) }?.parse()?).map(handle))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_register(client: Option<&mut Handle>, name: *const c_char) -> c_int {
    answer(-1, || {
        let Handle { client, common, .. } = given(client)?;
        // SAFETY: as the header says.
        client.register(unsafe { text(name) }.ok().as_deref())?;
        common.lend(client.common());
        Ok(0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn tnt_verify(client: Option<&mut Handle>) -> c_int {
    answer(-1, || Ok(given(client)?.client.verify()?.into()))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_close(_client: Option<Box<Handle>>) {}

#[unsafe(no_mangle)]
extern "C" fn tnt_common(
    client: Option<&mut Handle>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    answer(ptr::null(), || {
        let Handle { client, common, .. } = given(client)?;
        given(size)?.write(client.common().len());
        Ok(common.0.as_ptr().cast())
    })
}

#[unsafe(no_mangle)]
extern "C" fn tnt_bag(client: Option<&mut Handle>, tasks: c_uint) -> c_int {
    answer(-1, || given(client).map(|it| it.client.set_bag(tasks)).map(|()| 0))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_task_next(
    client: Option<&mut Handle>,
    next: Option<&mut MaybeUninit<Task>>,
) -> c_int {
    answer(-1, || {
        let (Handle { client, task, .. }, next) = (given(client)?, given(next)?);
        Ok(client
            .next_task()?
            .map(|(id, data)| next.write(task.task(id, &data, false)))
            .is_some()
            .into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_task_return(
    client: Option<&mut Handle>,
    data: *const u8,
    size: usize,
) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        given(client)?.client.answer(Ok(unsafe { array(data, size) }?.into()));
        Ok(0)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_task_fail(client: Option<&mut Handle>, why: *const c_char) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        given(client)?.client.answer(Err(unsafe { text(why) }?));
        Ok(0)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_relay(client: Option<Box<Handle>>, options: Words, words: Words) -> c_int {
    answer(-1, || {
        // SAFETY: as the header says.
        unsafe { troop_tnt::relay(given(client)?.client, &farm(options)?, &command(words)?) }
            .map(|()| 0)
    })
}
