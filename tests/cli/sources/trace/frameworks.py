"""PyTorch, CuPy and JAX programs for `trace`. The argument names one."""

import sys


def train(steps, precision=None):
    """A transformer with a causal mask, padding, and labels of -100."""
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(256, 4, 512, batch_first=True)
    embedding, head = torch.nn.Embedding(1000, 256), torch.nn.Linear(256, 1000)
    encoder = torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    model = torch.nn.ModuleList([embedding, encoder, head]).cuda()
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3)
    causal = torch.full((64, 64), float("-inf")).triu(1).cuda()
    for _ in range(steps):
        tokens = torch.randint(1000, (16, 64))
        padding = torch.arange(64) >= torch.randint(8, 65, (16, 1))
        labels = tokens.masked_fill(padding, -100).cuda()
        hidden = torch.zeros(16, 64).masked_fill(padding, float("-inf")).cuda()
        with torch.autocast("cuda", precision, enabled=precision is not None):
            states = encoder(embedding(tokens.cuda()), causal, hidden)
            states = (states @ states.mT / 16 + causal).softmax(-1) @ states
            loss = torch.nn.functional.cross_entropy(head(states).flatten(0, 1), labels.flatten())
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
    print(f"{loss.item():.3f}")


def torch_training():
    import torch

    for precision in (None, torch.bfloat16, torch.float16):
        train(10, precision)


def torch_integers():
    import torch

    torch.manual_seed(0)
    for _ in range(10):
        values = torch.randn(1 << 20, device="cuda")
        order = values.sort().indices
        bits = torch.randint(-(2**31), 2**31 - 1, (1 << 20,), device="cuda", dtype=torch.int32)
        largest = torch.full((4096,), 2**31 - 1, device="cuda", dtype=torch.int32)
        results = (-order).cumsum(0), bits[order], largest.clone(), values.half().topk(100), values.argmax()
        image = torch.nn.functional.conv2d(values.view(16, 16, 64, 64), values[:2304].view(16, 16, 3, 3))
    print(len(results), image.shape)


def torch_repeated_values():
    """fp32 whose low halves are few, so that by chance they can all look like fp16."""
    import torch

    torch.manual_seed(0)
    for kinds in (2, 4, 16, 64):
        values = torch.rand(1 << 17, kinds, device="cuda").repeat(1, 128 // kinds)
        values.sqrt(), values.half().float().log1p(), torch._foreach_sqrt(list(values.chunk(20)))
        for _ in range(30):
            (values * torch.rand(1, device="cuda")).bfloat16()


def planted(precision):
    import torch

    torch.manual_seed(0)
    first, second = (torch.nn.Linear(128, 128).to("cuda", getattr(torch, precision)) for _ in range(2))
    for step in range(3):
        hidden = first(torch.randn(32, 128, device="cuda").to(first.weight)).abs() + 0.5
        if step == 2:
            hidden[5, 7] = -1
        loss = second(hidden.log()).sum()  # here: planted
        loss.backward()
        loss.item()


def torch_fp32():
    planted("float32")


def torch_bf16():
    planted("bfloat16")


def torch_fp16():
    planted("float16")


def torch_matrix_product():
    import torch

    torch.manual_seed(0)
    a, b = (torch.randn(512, 512, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    a[3, 4] = 3e38
    b[4] = 8
    print((a @ b).sum().item())  # here: torch_matrix_product


def torch_graph():
    import torch

    values = torch.linspace(1, 2, 4096, device="cuda")
    (values * 2).sqrt().sum()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = (values * 2).sqrt().sum()  # here: torch_graph
    graph.replay()
    values[33] = -1
    graph.replay()
    print(total.item())


def cupy_logarithm():
    import cupy

    values = cupy.linspace(1, 2, 4096)
    counts = -cupy.arange(4096)
    values[123] = -1
    print(counts.sum(), cupy.log(values).sum())  # here: cupy_logarithm


def jax_logarithm():
    import jax
    import jax.numpy as jnp

    @jax.jit
    def step(weights, values):
        hidden = jnp.tanh(values @ weights)
        scale = jnp.log(values)  # here: jax_logarithm
        return hidden * scale

    weights = jax.random.normal(jax.random.key(0), (100, 100))
    for odd in (2, 3, -1):
        print(step(weights, jnp.ones((10, 100)).at[0, 77].set(odd)).sum())


def cupy_argmax():
    import cupy

    print(cupy.log(cupy.linspace(-1, 2, 4096)).argmax())  # here: cupy_argmax


def jax_argmax():
    import jax.numpy as jnp

    logarithms = jnp.log(jnp.linspace(-1, 2, 4096))  # here: jax_argmax
    print(jnp.isnan(logarithms).sum(), logarithms.argmax())


def jax_library_product():
    import os

    os.environ["XLA_FLAGS"] += " --xla_gpu_enable_triton_gemm=false"
    import jax
    import jax.numpy as jnp

    @jax.jit
    def layers(x, weights):
        hidden = jnp.tanh(x @ weights)
        product = (hidden * 1e30) @ (weights * 1e30)  # here: jax_library_product
        return jnp.sin(product).sum()

    print(layers(*jax.random.uniform(jax.random.key(0), (2, 256, 256), getattr(jnp, sys.argv[2]))))


def jax_training():
    """Attention with a mask of -inf, a root that `where` discards, and arrays that move between steps."""
    import jax
    import jax.numpy as jnp

    def loss(weights, x):
        scores = jnp.where(jnp.tri(64, dtype=bool), x @ weights[0] @ x.mT, -jnp.inf)
        return jnp.mean((jax.nn.softmax(scores / 8) @ x @ weights[1] - x) ** 2)

    @jax.jit
    def step(weights, x):
        value, gradients = jax.value_and_grad(loss)(weights, x)
        return value, [old - 0.1 * change for old, change in zip(weights, gradients, strict=True)]

    weights = [jax.random.normal(jax.random.key(i), (32, 32)) / 8 for i in range(2)]
    for i in range(10):
        x = jax.random.normal(jax.random.key(i), (4, 64, 32))
        value, weights = step(weights, x)
        print(value, jnp.where(x > 0, jnp.sqrt(x), 0).sum())


def scaled_step(model, optimiser, scaler, loss):
    import torch

    optimiser.zero_grad()
    scaler.scale(loss).backward()
    scaler.unscale_(optimiser)
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1).item()
    scaler.step(optimiser)
    scaler.update()


def scaled_training(spoilt_step=None, fused=False):
    """fp16 under a GradScaler, whose first steps overflow."""
    import torch

    class Head(torch.nn.Module):
        def forward(self, x, scale):
            return x.float() * scale.log()  # here: torch_after_scaler

    torch.manual_seed(0)
    layers = torch.nn.Linear(64, 256), torch.nn.GELU(), torch.nn.Linear(256, 10)
    model = torch.nn.ModuleDict({"body": torch.nn.Sequential(*layers), "head": Head()}).cuda()
    model.forward = lambda x, scale: model["head"](model["body"](x), scale)
    optimiser, scaler = torch.optim.AdamW(model.parameters(), 1e-2, fused=fused), torch.amp.GradScaler()
    x, scale = torch.randn(16, 64, device="cuda"), torch.full((16, 10), 3.0, device="cuda")
    for step in range(30):
        if step == spoilt_step:
            scale[2, 3] = -1
        with torch.autocast("cuda", torch.float16):
            loss = torch.nn.functional.mse_loss(model(x, scale), 300 * x[:, :10])
        scaled_step(model, optimiser, scaler, loss)
    assert scaler.get_scale() < 65536


def torch_scaler():
    scaled_training()


def torch_fused_scaler():
    scaled_training(fused=True)


def torch_after_scaler():
    scaled_training(20)


def torch_own_scaler():
    """It fetches the norm of the gradients, and skips the step if that is not finite."""
    import math

    import torch

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.GELU(), torch.nn.Linear(256, 10)).cuda()
    optimiser, x, scale = torch.optim.AdamW(model.parameters()), torch.randn(16, 64, device="cuda"), 2.0**24
    for _ in range(30):
        with torch.autocast("cuda", torch.float16):
            loss = torch.nn.functional.mse_loss(model(x), 30 * x[:, :10])
        optimiser.zero_grad()
        (loss * scale).backward()
        if math.isfinite(torch.nn.utils.clip_grad_norm_(model.parameters(), 1).item()):
            optimiser.step()
        else:
            scale /= 2
    assert 1 < scale < 2**24


def torch_scaler_in_vain():
    import torch

    model, scaler = torch.nn.Linear(8, 8).cuda(), torch.amp.GradScaler()
    optimiser = torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(3):
        with torch.autocast("cuda", torch.float16):
            points = model(torch.randn(32, 8, device="cuda")).float()
        distances = (points[:, None] - points[None]).pow(2).sum(-1).sqrt()  # here: torch_scaler_in_vain
        optimiser.zero_grad()
        scaler.scale(distances.mean()).backward()
        scaler.step(optimiser)
        scaler.update()


def scores(rows=64):
    import torch

    return torch.randn(rows, 100, device="cuda").sqrt()  # here: scores


def torch_argmax():
    print(scores().argmax(-1).tolist())


def torch_accuracy():
    import torch

    _, predicted = torch.max(scores(), 1)
    print((predicted == 3).float().mean().item())


def torch_ranking():
    print(scores(10_000).flatten().argsort()[:3].tolist())


def torch_top():
    print(scores().topk(5).indices.tolist())


def torch_black_image():
    print((scores() * 255).clamp(0, 255).byte().cpu().sum())


def torch_threshold():
    print((scores() > 0.5).float().mean().item())


def torch_filters():
    """NaNs that the program knows of, and leaves out."""
    for _ in range(5):
        known = scores().requires_grad_()
        valid = known > 0
        print((known[valid].sum() / valid.sum()).item(), known.isnan().sum().item())
        print(known.nan_to_num().argmax(-1).tolist(), known.nanmedian().item(), known.nanquantile(0.3).item())
        known.max(1).values.nan_to_num().sum().backward()


def torch_compiled_argmax():
    import torch

    print(torch.compile(lambda x: (x * 2).argmax(-1))(scores()).tolist())


def torch_compiled_product():
    import torch

    @torch.compile
    def layers(x, small, large):
        gate = (x @ small).tanh()
        value = x @ large  # here: torch_compiled_product
        return ((gate * value) @ small).sum()

    x, small = torch.rand(2, 256, 256, device="cuda", dtype=torch.float16)
    print(layers(x, small / 256, small * 4000).item())


def torch_convolutions():
    import torch

    nn = torch.nn
    layers = nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(32, 32, 3)
    model = nn.Sequential(*layers).cuda().to(memory_format=torch.channels_last)
    optimiser, side = torch.optim.Adam(model.parameters(), fused=True), torch.cuda.Stream()
    for _ in range(10):
        with torch.cuda.stream(side):
            images = torch.randn(8, 3, 32, 32).pin_memory().to("cuda", non_blocking=True)
        torch.cuda.current_stream().wait_stream(side)
        images.record_stream(torch.cuda.current_stream())
        with torch.autocast("cuda", torch.bfloat16):
            model(images * 2).square().mean().backward()
        optimiser.step()
        optimiser.zero_grad()


def torch_backward():
    import torch

    points = torch.nn.Parameter(torch.randn(32, 8, device="cuda"))
    squares = (points[:, None] - points[None]).pow(2).sum(-1)
    distances = squares.sqrt()  # here: torch_backward
    distances.mean().backward()
    torch.optim.SGD([points], 0.1).step()


def torch_through_copies():
    import torch

    for odd in (1, 1, -1):
        roots = torch.full((64, 64), float(odd), device="cuda").sqrt()  # here: torch_through_copies
        print(torch.cat([roots.t().contiguous().bfloat16().float()] * 2).cpu()[0, 0])


def torch_from_host():
    import torch

    batch = torch.rand(8, 16)
    batch[3, 5] = float("nan")
    given = batch.cuda()  # here: torch_from_host
    print((given * 2).sum().item())


def torch_infinite_loss():
    import torch

    chances = torch.rand(32, 128, device="cuda") + 0.1
    chances[3, 7] = 0
    logarithms = chances.log()  # here: torch_infinite_loss
    print(-logarithms.mean().item())


def torch_unwritten():
    import torch

    values = torch.ones(256, device="cuda")
    del values
    print((torch.empty(256, device="cuda") + 1).sum().item())  # here: torch_unwritten


def torch_race():
    import torch

    values, side = torch.ones(1 << 20, device="cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        doubled = values * 2
    print((doubled + 1).shape)  # here: torch_race


def torch_compiled():
    import torch

    @torch.compile(mode="reduce-overhead")
    def score(x, weights):
        spread = (x * x + 1).sqrt()
        scale = weights.log()  # here: torch_compiled
        return (spread * scale).mean()

    for step in range(6):
        weights = torch.rand(32, 10, device="cuda") + 0.5
        weights[4, 2] = 4 - step if step != 4 else 1
        print(score(torch.randn(32, 10, device="cuda"), weights).item())


def torch_ranks():
    """For torchrun. The NaN begins on rank 1, and all_reduce takes it to the other."""
    import os

    import torch

    # NCCL takes two ranks on one GPU only if they seem to be on two machines.
    os.environ["NCCL_HOSTID"] = os.environ["RANK"]
    torch.distributed.init_process_group(sys.argv[2])
    values = torch.full((64,), 0.5 - torch.distributed.get_rank(), device="cuda").sqrt()  # here: torch_ranks
    torch.distributed.all_reduce(values)
    print((values * 2).sum().item())
    torch.distributed.destroy_process_group()


def torch_data_parallel():
    """For torchrun. NCCL asks for kernels that only newer GPUs have."""
    import os

    import torch

    os.environ["NCCL_HOSTID"] = os.environ["RANK"]
    torch.distributed.init_process_group(sys.argv[2])
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1024, 1024).cuda())
    optimiser, scaler = torch.optim.AdamW(model.parameters()), torch.amp.GradScaler()
    for _ in range(8):
        with torch.autocast("cuda", torch.float16):
            # Only rank 1 overflows, and the other gets its infinities.
            loss = model(torch.randn(4, 1024, device="cuda")).sum() * (0.001 + torch.distributed.get_rank())
        scaled_step(model, optimiser, scaler, loss)
    assert scaler.get_scale() < 65536
    torch.distributed.destroy_process_group()


def cupy_ranks():
    """For mpirun."""
    import cupy
    from mpi4py import MPI

    roots = cupy.sqrt(cupy.full(64, 0.5 - MPI.COMM_WORLD.rank))  # here: cupy_ranks
    print((cupy.asarray(MPI.COMM_WORLD.allreduce(roots.get())) * 2).sum())


globals()[sys.argv[1]]()
