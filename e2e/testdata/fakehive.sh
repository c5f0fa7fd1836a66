#!/bin/sh
# A fake hive and beeline. main_test.go lists its knobs.

for script; do :; done
script=${script#!run }

# answer follows an inquiry of ours, with its pauses and the files that are written during them.
answer() {
	exec awk '
		function follow(file, line, word) {
			while ((getline line <file) > 0) {
				split(line, word, " ")
				if (line ~ /^set hivevar:hive_advise_part=/) print word[2]
				if (line ~ /^DESCRIBE/) print "id\tint\n# Detailed Table Information\t\nTable Type:\tMANAGED_TABLE"
				if (line ~ /^EXPLAIN AUTHORIZATION/) print "{\"OPERATION\":\"QUERY\",\"OUTPUTS\":[\"" ENVIRON["FAKE_ANSWERS"] "\"]}"
				if (line ~ /^SELECT current_database/) print "default"
				if (line ~ /^SELECT .row. FROM/ && line !~ /empty/) print "row"
				if (line ~ /^(!cat|!run|source) \/proc/) { fflush(); follow(word[2]) }
			}
			close(file)
		}
		BEGIN { RS = "[;\n]"; follow(ARGV[1]) }' "$script"
}
is_trial=
if [ "$FAKE_ANSWERS" ] && grep -qs -- hive_advise_trial "$script" </dev/null; then
	is_trial=yes
elif [ "$FAKE_ANSWERS" ] && grep -qs -- hive_advise_part "$script" </dev/null; then
	answer
fi

line=${0##*/} script_on_stdin=yes matched=
for argument; do
	line="$line [$argument]"
	case $argument in -e* | -f* | --version | --service) script_on_stdin= ;; esac
	case $argument in *"${FAKE_WHEN:-}"*) matched=${FAKE_WHEN:+yes} ;; esac
done
if [ "$matched" ]; then
	FAKE_RUN=${FAKE_WHEN_RUN-$FAKE_RUN}
	FAKE_STDOUT=${FAKE_WHEN_STDOUT-$FAKE_STDOUT}
	FAKE_STDERR=${FAKE_WHEN_STDERR-$FAKE_STDERR}
	FAKE_SLEEP=${FAKE_WHEN_SLEEP-$FAKE_SLEEP}
	FAKE_SIGNAL=${FAKE_WHEN_SIGNAL-$FAKE_SIGNAL}
	FAKE_EXIT=${FAKE_WHEN_EXIT-$FAKE_EXIT}
fi

printf '%s\n' "$line" >>"${FAKE_LOG:=/dev/null}"
if [ "${FAKE_READ-$script_on_stdin}" ] && [ ! -t 0 ]; then /bin/cat >>"${FAKE_STDIN_LOG:-/dev/null}"; fi
if [ "$FAKE_STDOUT" ]; then printf '%b\n' "$FAKE_STDOUT"; fi
if [ "$FAKE_STDERR" ]; then printf '%b\n' "$FAKE_STDERR" >&2; fi
eval "$FAKE_RUN"
if [ "$FAKE_SLEEP" ]; then
	/bin/sleep "$FAKE_SLEEP" >/dev/null 2>&1 &
	# A JVM exits with 128 plus the signal's number.
	trap 'kill $!; exit 129' HUP
	trap 'kill $!; exit 130' INT
	trap 'kill $!; exit 143' TERM
	wait
fi
if [ "$FAKE_SIGNAL" ]; then trap - HUP INT TERM && kill -s "$FAKE_SIGNAL" $$; fi
if [ "$is_trial" ] && [ "${FAKE_EXIT:-0}" = 0 ]; then answer; fi
exit "${FAKE_EXIT:-0}"
