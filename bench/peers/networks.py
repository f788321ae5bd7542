"""PyTorch implementations of the networks in @mi/models, at the paper's widths.

The paper's networks have the same parameter names on both sides, so `create_network(name, weights)` takes what `readWeights` returns. From TypeScript,
pass `Object.fromEntries(await readWeights(network))` among the arrays of `runPeer`, and collect them as `**weights`.
"""

import torch
import torch.nn.functional as F
import torchvision
from torch import nn

WIDTHS = (32, 64, 128)
SPATIAL, TEMPORAL, SPATIAL_STRIDE = (1, 3, 3), (3, 1, 1), (1, 2, 2)


class TemporalBlock(nn.Module):
    def __init__(self, channels, filters, dilation, dropout):
        super().__init__()
        self.conv1 = nn.Conv1d(channels, filters, 3, dilation=dilation)
        self.conv2 = nn.Conv1d(filters, filters, 3, dilation=dilation)
        self.skip = nn.Conv1d(channels, filters, 1)
        self.dropout = nn.Dropout(0.2 * dropout)
        self.causal_padding = (2 * dilation, 0)

    def forward(self, x):
        y = x
        for conv in (self.conv1, self.conv2):
            y = self.dropout(F.relu(conv(F.pad(y, self.causal_padding)), inplace=True))
        return F.relu(y + self.skip(x), inplace=True)


class ConvolutionStages(nn.ModuleList):
    def __init__(self):
        super().__init__(nn.Conv1d(a, b, 3, padding=1) for a, b in zip((1, *WIDTHS), WIDTHS))

    def forward(self, x):
        for conv in self:
            x = F.max_pool1d(F.relu(conv(x), inplace=True), 2, ceil_mode=True)
        return x


class RecurrentStack(nn.ModuleList):
    def __init__(self, cell, features, units, bidirectional=False):
        sizes = (features, units * (1 + bidirectional))
        super().__init__(cell(size, units, batch_first=True, bidirectional=bidirectional) for size in sizes)

    def forward(self, x):
        for layer in self:
            x = layer(x)[0]
        return x


class EncoderLayer(nn.Module):
    def __init__(self, dropout):
        super().__init__()
        self.attention = nn.ModuleDict({part: nn.Linear(128, 128) for part in ("query", "key", "value", "output")})
        self.linear1, self.linear2 = nn.Linear(128, 256), nn.Linear(256, 128)
        self.norm1, self.norm2 = nn.LayerNorm(128), nn.LayerNorm(128)
        self.dropout = nn.Dropout(0.2 * dropout)

    def forward(self, x):
        heads = (self.attention[part](x).unflatten(2, (4, -1)).transpose(1, 2) for part in ("query", "key", "value"))
        attended = F.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        x = self.norm1(x + self.dropout(self.attention.output(attended)))
        return self.norm2(x + self.dropout(self.linear2(F.relu(self.linear1(x)))))


class EegNetwork(nn.Module):
    """Maps [batch, 288, 1] through `extract_features`, which returns [batch, length, 128], and the dense head."""

    def __init__(self, length, classes, dropout):
        super().__init__()
        self.head = nn.ModuleDict({"dense": nn.Linear(length * 128, 128), "dropout": nn.Dropout(0.5 * dropout)})
        self.output = nn.Linear(128, classes)

    def forward(self, x):
        features = self.extract_features(x.transpose(1, 2)).flatten(1)
        return self.output(self.head.dropout(F.relu(self.head.dense(features))))


class TcnCnn(EegNetwork):
    def __init__(self, classes, dropout):
        super().__init__(288 + 36, classes, dropout)
        blocks = (TemporalBlock(a, b, 2**stage, dropout) for stage, (a, b) in enumerate(zip((1, *WIDTHS), WIDTHS)))
        self.branches = nn.ModuleDict({"tcn": nn.Sequential(*blocks), "cnn": ConvolutionStages()})

    def extract_features(self, x):
        return torch.cat([branch(x).transpose(1, 2) for branch in self.branches.values()], 1)


class CnnBiGru(EegNetwork):
    def __init__(self, classes, dropout):
        super().__init__(36, classes, dropout)
        self.cnn = ConvolutionStages()
        self.gru = RecurrentStack(nn.GRU, 128, 64, bidirectional=True)

    def extract_features(self, x):
        return self.gru(self.cnn(x).transpose(1, 2))


class TokenNetwork(EegNetwork):
    def __init__(self, classes, dropout):
        super().__init__(12, classes, dropout)
        self.tokens = nn.ModuleDict({"embed": nn.Conv1d(1, 128, 24, stride=24)})

    def extract_features(self, x):
        return self.encode(self.tokens.embed(x).transpose(1, 2))


class Lstm(TokenNetwork):
    def __init__(self, classes, dropout):
        super().__init__(classes, dropout)
        self.lstm = RecurrentStack(nn.LSTM, 128, 128)

    def encode(self, tokens):
        return self.lstm(tokens)


class Transformer(TokenNetwork):
    def __init__(self, classes, dropout):
        super().__init__(classes, dropout)
        positions = nn.ParameterDict({"embedding": torch.zeros(12, 128)})
        self.transformer = nn.ModuleDict({"positions": positions, **{key: EncoderLayer(dropout) for key in "01"}})

    def encode(self, tokens):
        return self.transformer["1"](self.transformer["0"](tokens + self.transformer.positions["embedding"]))


class Lrcn18(nn.Module):
    def __init__(self, classes, _dropout):
        super().__init__()
        self.backbone = torchvision.models.resnet18()
        self.backbone.fc = nn.Identity()
        self.embed = nn.Linear(512, 512)
        self.lstm = RecurrentStack(nn.LSTM, 512, 256, bidirectional=True)
        self.output = nn.Linear(512, classes)

    def forward(self, clips):
        features = self.embed(self.backbone(clips.flatten(0, 1).permute(0, 3, 1, 2)))
        return self.output(self.lstm(features.unflatten(0, clips.shape[:2]))[:, -1])


class VideoStudent(nn.Module):
    """ResNet-18 to its third stage on frames of 64 x 64 with amplified motion, frozen like a pretrained student."""

    def __init__(self, classes, dropout):
        super().__init__()
        self.backbone = nn.Sequential(*list(torchvision.models.resnet18().children())[:-3])
        for module in self.backbone.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval().requires_grad_(False)
        self.head = nn.Sequential(nn.BatchNorm2d(256), nn.Flatten(), nn.Dropout(0.2 * dropout), nn.Linear(4096, 512))
        self.lstm = RecurrentStack(nn.LSTM, 512, 256, bidirectional=True)
        self.output = nn.Linear(512, classes)

    def forward(self, clips):
        clips = 3 * clips - 2 * clips.mean(1, keepdim=True)
        features = self.head(self.backbone(clips.flatten(0, 1).permute(0, 3, 1, 2)))
        return self.output(self.lstm(features.unflatten(0, clips.shape[:2])).mean(1))


class EegNet(nn.Sequential):
    """The layers of braindecode's EEGNet, for 64 channels and 480 samples."""

    def __init__(self, classes, dropout):
        def create_pooling_block(size):
            return nn.BatchNorm2d(16, 1e-3), nn.ELU(), nn.AvgPool2d((1, size)), nn.Dropout(0.25 * dropout)

        super().__init__(
            nn.Unflatten(1, (1, -1)),
            nn.Conv2d(1, 8, (1, 64), padding=(0, 32), bias=False),
            nn.BatchNorm2d(8, 1e-3),
            nn.Conv2d(8, 16, (64, 1), groups=8, bias=False),
            *create_pooling_block(4),
            nn.Conv2d(16, 16, (1, 16), padding=(0, 8), groups=16, bias=False),
            nn.Conv2d(16, 16, 1, bias=False),
            *create_pooling_block(8),
            nn.Flatten(),
            nn.Linear(16 * 15, classes),
        )


class ShallowConvNet(nn.Module):
    """For 64 channels and 480 samples. As in braindecode, the temporal and spatial filters are merged at each step."""

    def __init__(self, classes, dropout):
        super().__init__()
        self.temporal, self.spatial = nn.Conv1d(1, 40, 25), nn.Conv1d(40, 40, 64, bias=False)
        self.norm, self.dropout = nn.BatchNorm1d(40), nn.Dropout(0.5 * dropout)
        self.output = nn.Linear(40 * 26, classes)

    def forward(self, x):
        weight = torch.einsum("oic,ik->ock", self.spatial.weight, self.temporal.weight[:, 0])
        bias = self.spatial.weight.sum(2) @ self.temporal.bias
        power = F.avg_pool1d(self.norm(F.conv1d(x, weight, bias)).square(), 75, 15)
        return self.output(self.dropout(power.clamp(min=1e-6).log()).flatten(1))


def create_conv3d(channels, filters, kernel, stride=1):
    return nn.Conv3d(channels, filters, kernel, stride, [taps // 2 for taps in kernel], bias=False)


class NormalizedConvs(nn.Module):
    """3-D convolutions of the given (filters, kernel, stride), each with its batch norm and ReLU."""

    def __init__(self, channels, *shapes):
        super().__init__()
        self.conv_count = len(shapes)
        for index, (filters, kernel, stride) in enumerate(shapes, 1):
            self.add_module(f"conv{index}", create_conv3d(channels, filters, kernel, stride))
            self.add_module(f"bn{index}", nn.BatchNorm3d(filters))
            channels = filters
        self.channels = channels

    def forward(self, x, residual=None):
        for index in range(1, self.conv_count + 1):
            x = getattr(self, f"bn{index}")(getattr(self, f"conv{index}")(x))
            if index == self.conv_count and residual is not None:
                x += residual
            x = F.relu(x, inplace=True)
        return x


class ResidualBlock(NormalizedConvs):
    def __init__(self, channels, stride, shapes):
        super().__init__(channels, *shapes)
        self.downsample = nn.Identity()
        if stride != 1 or channels != self.channels:
            projection = create_conv3d(channels, self.channels, (1, 1, 1), stride)
            self.downsample = nn.Sequential(projection, nn.BatchNorm3d(self.channels))

    def forward(self, x):
        return super().forward(x, self.downsample(x))


def create_residual_stage(channels, block_count, stride, get_conv_shapes):
    first = ResidualBlock(channels, stride, get_conv_shapes(stride))
    return nn.Sequential(first, *(ResidualBlock(first.channels, 1, get_conv_shapes(1)) for _ in range(block_count - 1)))


class R3d(NormalizedConvs):
    def __init__(self, classes, _dropout):
        super().__init__(3, (64, (3, 7, 7), SPATIAL_STRIDE))
        for stage, (channels, filters) in enumerate(zip((64, 64, 128, 256), (64, 128, 256, 512))):
            get_conv_shapes = lambda stride: [(filters, (3, 3, 3), stride), (filters, (3, 3, 3), 1)]
            self.add_module(f"layer{stage + 1}", create_residual_stage(channels, 2, 2 if stage else 1, get_conv_shapes))
        self.output = nn.Linear(512, classes)

    def forward(self, clips):
        x = super().forward(clips.permute(0, 4, 1, 2, 3))
        return self.output(self.layer4(self.layer3(self.layer2(self.layer1(x)))).mean((2, 3, 4)))


class Pathway(NormalizedConvs):
    def __init__(self, width, taps, frame_stride, inputs, first_temporal_stage):
        super().__init__(3, (width, (taps, 7, 7), (frame_stride, 2, 2)))
        for stage, block_count in enumerate((3, 4, 6, 3)):
            filters = width * 2**stage
            first_kernel = TEMPORAL if stage >= first_temporal_stage else (1, 1, 1)
            get_conv_shapes = lambda stride: [(filters, first_kernel, 1), (filters, SPATIAL, stride), (4 * filters, (1, 1, 1), 1)]
            stride = SPATIAL_STRIDE if stage else 1
            self.add_module(f"layer{stage + 1}", create_residual_stage(inputs[stage], block_count, stride, get_conv_shapes))

    def forward(self, x):
        return F.max_pool3d(super().forward(x), SPATIAL, SPATIAL_STRIDE, (0, 1, 1))


class SlowFast50(nn.Module):
    def __init__(self, classes, _dropout):
        super().__init__()
        fast = (8, 32, 64, 128)
        self.fast = Pathway(8, 5, 1, fast, first_temporal_stage=0)
        self.slow = Pathway(64, 1, 8, [10 * channels for channels in fast], first_temporal_stage=2)
        self.lateral = nn.ModuleList(NormalizedConvs(size, (2 * size, (5, 1, 1), (8, 1, 1))) for size in fast)
        self.output = nn.Linear(2048 + 256, classes)

    def forward(self, clips):
        x = clips.permute(0, 4, 1, 2, 3)
        slow, fast = self.slow(x), self.fast(x)
        for stage, lateral in enumerate(self.lateral, 1):
            slow = getattr(self.slow, f"layer{stage}")(torch.cat([slow, lateral(fast)], 1))
            fast = getattr(self.fast, f"layer{stage}")(fast)
        return self.output(torch.cat([slow.mean((2, 3, 4)), fast.mean((2, 3, 4))], 1))


NETWORKS = {
    "TCN_CNN": TcnCnn,
    "CNN_BiGRU": CnnBiGru,
    "LSTM": Lstm,
    "Transformer": Transformer,
    "LRCN_18": Lrcn18,
    "VideoStudent": VideoStudent,
    "EEGNet": EegNet,
    "ShallowConvNet": ShallowConvNet,
    "R3D": R3d,
    "SlowFast_50": SlowFast50,
}


def to_pytorch_layout(name, array):
    """Filters go from [...taps, in, out] to [out, in, ...taps], and matrices are transposed."""
    tensor = torch.from_numpy(array)
    if tensor.ndim < 2 or name.endswith("embedding"):
        return tensor
    return tensor.permute(-1, -2, *range(tensor.ndim - 2))


def create_network(name, weights=None, classes=4, dropout=True):
    """Returns the network `name` with channels-last filters. It takes the same inputs as ours, which are channels last too."""
    network = NETWORKS[name](classes, dropout)
    for key, tensor in network.state_dict().items():
        if weights and not key.endswith("num_batches_tracked"):
            tensor.copy_(to_pytorch_layout(key, weights[key.replace("_l0", "")]))
    formats = {4: torch.channels_last, 5: torch.channels_last_3d}
    for parameter in network.parameters():
        parameter.data = parameter.data.contiguous(memory_format=formats.get(parameter.ndim, torch.contiguous_format))
    return network
