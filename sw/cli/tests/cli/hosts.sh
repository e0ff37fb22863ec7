# Three hosts in network namespaces: a root, a sub-server with two clients, and a lone client. The link of
# the lone client is cut in the middle of the sweep, while it has a task.
set -eu
troop=$1
mount -t tmpfs none /run
ip link set lo up
for n in 1 2; do
  ip netns add host$n
  ip link add root$n type veth peer name own netns host$n
  ip address add 10.9.$n.1/24 dev root$n
  ip link set root$n up
  ip -n host$n address add 10.9.$n.2/24 dev own
  ip -n host$n link set own up
  ip -n host$n link set lo up
done

mkfifo typed
TNT_SECRET=ours "$troop" sweep count.tao --on model --over n=1:40 --workers 0 --listen 0.0.0.0:7000 --silence 1 --console \
  <typed >table 2>said &
root=$!
exec 3>typed
until grep -q waiting said; do sleep 0.02; done
await() { until echo status >&3 && sleep 0.02 && grep -Eq "$1" said; do :; done; }

TNT_TICKET=ours@10.9.2.1:7000 ip netns exec host2 "$troop" tnt work 2>/dev/null &
lone=$!
await ': task .*; [1-9][0-9]* done'
ip link set root2 down
TNT_TICKET=ours@10.9.1.1:7000 ip netns exec host1 "$troop" tnt relay --workers 2 &
relay=$!
wait $root
wait $relay
kill $lone 2>/dev/null || true
cat table
