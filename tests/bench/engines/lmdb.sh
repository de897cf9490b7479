# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# LMDB at its defaults, with one put to a transaction. It has no row of ours, so learn describes its log
# from a trace. Only clients.sh runs it.
need strace
python=${PYTHON:-python3}
lmdb_release=$("$python" -c 'import lmdb; print(*lmdb.version(), sep=".")') || skip_all "needs Python's lmdb"
echo "# LMDB $lmdb_release"

cat >puts.py <<'END'
import lmdb, os, sys
store = lmdb.open("mnt/lmdb")
for _ in range(int(sys.argv[1])):
    with store.begin(write=True) as transaction:
        transaction.put(os.urandom(16), os.urandom(100))
END

time_commits() {
    crowd_rate "$1" "$python" puts.py
}

describe_log() {
    strace -f -y -o lmdb.trace "$python" puts.py 120 && "$walprobe" learn lmdb.trace
}
