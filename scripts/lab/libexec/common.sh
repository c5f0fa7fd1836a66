# shellcheck shell=bash
# Shared by the launchers, which set $lab first.
: "${lab:?}"
if [[ ! -e $lab/stamps/jars ]]; then
  echo "$0: this is not a built lab; run scripts/lab/setup and use the folder it prints" >&2
  exit 127
fi

export HIVE_HOME=$lab
export HIVE_CONF_DIR=${HIVE_CONF_DIR:-$lab/conf}
state=${HIVE_LAB_STATE:-$lab/state}
[[ $state == /* ]] || state=$PWD/$state
jvm=()

# use_hive prepares a JVM that opens the metastore and runs queries.
use_hive() {
  if [[ ! -d $state/metastore_db ]]; then
    echo "$0: $state is not a lab state; make one with scripts/lab/state" >&2
    exit 127
  fi
  jvm+=(
    "-Xmx${HADOOP_HEAPSIZE:-2048}m" -Xms1g -Xmn400m
    "-Dlab.home=$lab" "-Dlab.state=$state" "-Djava.io.tmpdir=$state/tmp"
    "-Dhadoop.home.dir=$lab" "-Dderby.stream.error.file=$state/logs/derby.log"
    -Dderby.system.durability=test
    "-Dhive.log4j.file=$lab/conf/hive-log4j2.properties"
    "-Dlog4j.configurationFile=$lab/conf/hive-log4j2.properties"
  )

  local dir=${HIVE_LAB_HISTORY:-} service=impl.DevNull hook
  if [[ $dir ]]; then
    [[ $dir == /* ]] || dir=$PWD/$dir
    case ${HIVE_LAB_TEZ_HISTORY:-plain} in
      plain) service=impl.Simple ;;
      protobuf) service=proto.Proto ;;
      *) echo "$0: HIVE_LAB_TEZ_HISTORY must be plain or protobuf" >&2; exit 127 ;;
    esac
    mkdir -p "$dir/hive" "$dir/tez"
    for hook in pre post failure; do
      jvm+=("-Dhive.exec.$hook.hooks=org.apache.hadoop.hive.ql.hooks.HiveProtoLoggingHook")
    done
    jvm+=("-Dhive.hook.proto.base-directory=$dir/hive" "-Dlab.tez.history.dir=$dir/tez")
  fi
  jvm+=("-Dlab.tez.history.service=org.apache.tez.dag.history.logging.${service}HistoryLoggingService")
}

# launch JARS CLASS ARGS... becomes the JVM. JARS is hive or beeline.
launch() {
  local jars=$1 opts
  shift
  read -ra opts <<<"${HADOOP_CLIENT_OPTS:-}"
  # The jars come first, as a class archive is valid only for a prefix of the class path.
  exec "$lab/jdk/bin/java" "@$lab/libexec/jvm.options" "-XX:SharedArchiveFile=$lab/lib/$jars.jsa" \
    "-Duser.home=$state/home" "${jvm[@]}" "${opts[@]}" \
    -cp "$(<"$lab/lib/$jars.classpath"):$HIVE_CONF_DIR:$lab/conf${HIVE_AUX_JARS_PATH:+:${HIVE_AUX_JARS_PATH//,/:}}" "$@"
}

# dispatch SERVICE ARGS... takes the flags that belong to Hive's launcher and starts the service.
dispatch() {
  local service=$1 args=() opts user
  shift
  while (($# > 1)); do
    case $1 in
      --config) HIVE_CONF_DIR=$2 ;;
      --auxpath) HIVE_AUX_JARS_PATH=$2 ;;
      *) break ;;
    esac
    shift 2
  done
  while (($#)); do
    case $1 in
      --service) service=${2:-}; (($# < 2)) || shift ;;
      --version) service=version ;;
      --skiphadoopversion | --skiphbasecp) ;;
      *) args+=("$1") ;;
    esac
    shift
  done
  if [[ $service == cli && ${USE_BEELINE_FOR_HIVE_CLI:-} == true ]]; then
    service=beeline
    user=$(id -un)
    args+=(-n "$user" -p "$user")
  fi

  if [[ -f $HIVE_CONF_DIR/hive-env.sh ]]; then
    set -- # as in Hive's launcher, which has consumed its arguments by now
    # shellcheck source=/dev/null
    SERVICE=$service . "$HIVE_CONF_DIR/hive-env.sh"
  fi
  read -ra opts <<<"${HIVE_OPTS:-}"
  case $service in
    cli)
      use_hive
      launch hive Launch org.apache.hadoop.hive.cli.CliDriver "${opts[@]}" "${args[@]}"
      ;;
    hiveserver2)
      use_hive
      launch hive Launch org.apache.hive.service.server.HiveServer2 "${opts[@]}" "${args[@]}"
      ;;
    beeline)
      jvm+=("-Xmx${HADOOP_HEAPSIZE:-512}m" "-Dlog4j.configurationFile=$lab/conf/beeline-log4j2.properties")
      # Without a terminal, jline's calls of stty only cost time.
      [[ -t 0 ]] || jvm+=(-Djline.terminal=jline.UnsupportedTerminal)
      launch beeline org.apache.hive.beeline.BeeLine "${opts[@]}" "${args[@]}"
      ;;
    version) launch hive org.apache.hive.common.util.HiveVersionInfo ;;
    *) echo "Service $service not found"; exit 7 ;;
  esac
}
