# Source this from the project's root. It installs a real Ollama and a very small model under .cache/, starts the
# server on loopback, and sets CERVELLO_TEST_OLLAMA for tests/test_real_ollama.py. It needs micromamba and python3.
# It sets the shell's EXIT trap to `stop_ollama`; a caller with a trap of its own must call that too.

ollama_home="${CERVELLO_CI_CACHE:-$PWD/.cache}/ollama"
ollama_pid=

our_ollama() {
    # HOME is where it would otherwise leave a key pair.
    HOME="$ollama_home" OLLAMA_HOST="$CERVELLO_TEST_OLLAMA" OLLAMA_MODELS="$ollama_home/models" OLLAMA_NO_CLOUD=1 \
        exec "$ollama_home/env/bin/ollama" "$@"
}

stop_ollama() {
    if [ -n "$ollama_pid" ]; then
        kill "$ollama_pid" 2>/dev/null || true
        wait "$ollama_pid" 2>/dev/null || true
        ollama_pid=
    fi
}

start_ollama() {
    mkdir -p "$ollama_home"
    if [ ! -e "$ollama_home/installed" ]; then
        rm -rf "$ollama_home/env"
        micromamba create --quiet --yes --prefix "$ollama_home/env" --channel conda-forge \
            'ollama=*=cpu*' huggingface_hub || return
        touch "$ollama_home/installed"
    fi

    ollama_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    export CERVELLO_TEST_OLLAMA="127.0.0.1:$ollama_port"
    our_ollama serve >"$ollama_home/log" 2>&1 &
    ollama_pid=$!
    trap stop_ollama EXIT
    ollama_tries=0
    until (our_ollama list) >/dev/null 2>&1; do
        ollama_tries=$((ollama_tries + 1))
        if [ "$ollama_tries" -gt 150 ] || ! kill -0 "$ollama_pid" 2>/dev/null; then
            echo "Ollama did not start:" >&2
            tail -n 20 "$ollama_home/log" >&2
            return 1
        fi
        sleep 0.2
    done

    if ! (our_ollama show smol) >/dev/null 2>&1; then
        "$ollama_home/env/bin/hf" download HuggingFaceTB/SmolLM2-135M-Instruct --local-dir "$ollama_home/smol" \
            config.json generation_config.json model.safetensors special_tokens_map.json tokenizer.json \
            tokenizer_config.json >/dev/null || return
        # Its threads spin while they wait for each other, so on a busy machine one is many times faster than two.
        printf 'FROM %s\nPARAMETER num_thread 1\n' "$ollama_home/smol" >"$ollama_home/Modelfile"
        (our_ollama create smol --file "$ollama_home/Modelfile") >"$ollama_home/create.log" 2>&1 || {
            tail -n 5 "$ollama_home/create.log" >&2
            return 1
        }
        rm -rf "$ollama_home/smol"
    fi
}

start_ollama
